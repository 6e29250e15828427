/* Unwinds 30 known frames, each of another function, beside libunwind (libunwind-dev). For instructions:
 *     valgrind --tool=callgrind --toggle-collect='repeat_*' bench_unwind */
#include "../figures.h"

#include <stint/unwind/unwind.h>

#include <stdio.h>

#ifdef HAVE_LIBUNWIND
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#endif

enum { CAPACITY = 64, CALLS = 2000, ROUNDS = 51 };

static stinti_unwinder *unwinder;
static stinti_stack_bounds bounds;
static size_t depth;

__attribute__((noinline)) static void repeat_stint(void) {
    stinti_stack_frame frames[CAPACITY];
    for (int i = 0; i < CALLS; i++) depth = stinti_unwind_here(unwinder, &bounds, frames, CAPACITY).count;
}

__attribute__((noinline)) static void repeat_checked(void) {
    stinti_stack_frame frames[CAPACITY];
    for (int i = 0; i < CALLS; i++) depth = stinti_unwind_here(unwinder, NULL, frames, CAPACITY).count;
}

#ifdef HAVE_LIBUNWIND
__attribute__((noinline)) static void repeat_libunwind(void) {
    void *addresses[CAPACITY];
    for (int i = 0; i < CALLS; i++) depth = (size_t)unw_backtrace(addresses, CAPACITY);
}
#endif

static const struct {
    const char *name;
    void (*repeat)(void);
} ways[] = {
    {"stint", repeat_stint},
    {"stint, as on a coroutine", repeat_checked},
#ifdef HAVE_LIBUNWIND
    {"libunwind's unw_backtrace", repeat_libunwind},
#endif
};

enum { WAYS = STINTI_COUNT_OF(ways) };

__attribute__((noinline)) static void compare(void) {
    double times[WAYS][ROUNDS], medians[WAYS];
    size_t depths[WAYS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < WAYS; way++) {
            double start = nanoseconds_by(CLOCK_THREAD_CPUTIME_ID);
            ways[way].repeat();
            times[way][round] = (nanoseconds_by(CLOCK_THREAD_CPUTIME_ID) - start) / CALLS;
            depths[way] = depth;
        }
    }
    for (int way = 0; way < WAYS; way++) {
        medians[way] = median(times[way], ROUNDS);
        printf("%-28s %zu frames %8.0f ns %6.1f ns a frame\n", ways[way].name, depths[way], medians[way],
               medians[way] / (double)depths[way]);
    }
#ifdef HAVE_LIBUNWIND
    double ratio = medians[0] / medians[WAYS - 1];
    printf("stint against libunwind: %.2f (target 1)%s\n", ratio, verdict(ratio, 1));
#else
    puts("No comparison: it needs libunwind-dev.");
#endif
}

/* The assembly keeps the call from becoming a jump. */
#define LEVEL(name, callee)                            \
    __attribute__((noinline)) static void name(void) { \
        callee();                                      \
        __asm__ volatile("");                          \
    }
#define FOUR_LEVELS(name, callee) \
    LEVEL(name##_3, callee) LEVEL(name##_2, name##_3) LEVEL(name##_1, name##_2) LEVEL(name, name##_1)

FOUR_LEVELS(sixth, compare)
FOUR_LEVELS(fifth, sixth)
FOUR_LEVELS(fourth, fifth)
FOUR_LEVELS(third, fourth)
FOUR_LEVELS(second, third)
FOUR_LEVELS(first, second)

int main(void) {
    if (!(unwinder = stinti_unwinder_create())) return 1;
    first();
    return 0;
}
