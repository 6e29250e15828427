/* What the instrumented programs share. Each runs the scenario that its first argument names. */
#ifndef STINT_TESTS_CALLS_SUBJECT_H
#define STINT_TESTS_CALLS_SUBJECT_H

#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>

#define APART static __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define UNSEEN static __attribute__((no_instrument_function))
#define EXPECT(condition) ((condition) ? (void)0 : _Exit(100 + __LINE__ % 100))
/* Makes the compiler keep an array, and so the room for it. */
#define USE(array) __asm__ volatile("" : : "r"(array) : "memory")

enum { ROUNDS = 10000 };

typedef struct {
    const char *name;
    void (*run)(void);
} scenario;

/* clang-format off */
#define NAMED(function) {#function, function}
#define MAIN(...)                                                                 \
    int main(int argc, char **argv) {                                             \
        static const scenario scenarios[] = {__VA_ARGS__};                        \
        for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)         \
            if (argc > 1 && !strcmp(argv[1], scenarios[i].name)) {                \
                scenarios[i].run();                                               \
                return 0;                                                         \
            }                                                                     \
        return 2;                                                                 \
    }
/* clang-format on */

STINT_BUNDLE(timer, wall_clock);

APART __attribute__((unused)) void leaf(void) { __asm__ volatile(""); }

/* Its frame is larger than all those that a jump leaves, so its position alone says nothing. */
APART __attribute__((unused)) void large(void) {
    char room[6000];
    USE(room);
}

#endif
