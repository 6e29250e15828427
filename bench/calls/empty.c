/* Prints the nanoseconds that a call of an empty function takes, and that two bare counter reads take: the
 * best batch of each. Whoever supplies the hooks is what is measured. Usage: PROGRAM ROUNDS, or PROGRAM count
 * as instructions.sh runs it. */
#include <stint/os/counter.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define UNSEEN __attribute__((no_instrument_function))

enum { BATCH = 17000 };

static volatile int64_t sink;

__attribute__((noinline)) static void empty(void) { __asm__ volatile(""); }

static void call_empty(void) {
    for (int i = 0; i < BATCH; i++) empty();
}

UNSEEN static void read_counter_twice(void) {
    for (int i = 0; i < BATCH; i++) {
        int64_t start = stinti_os_counter();
        sink = stinti_os_counter() - start;
    }
}

UNSEEN static void keep_best(double *best, void (*batch)(void)) {
    struct timespec times[2];
    clock_gettime(CLOCK_MONOTONIC, &times[0]);
    batch();
    clock_gettime(CLOCK_MONOTONIC, &times[1]);
    double each =
        (double)((times[1].tv_sec - times[0].tv_sec) * 1000000000 + times[1].tv_nsec - times[0].tv_nsec) /
        BATCH;
    if (each < *best) *best = each;
}

UNSEEN __attribute__((noinline)) void counted_batch(void) {
    call_empty();
    __asm__ volatile(""); /* no tail call */
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "count")) {
        call_empty();
        counted_batch();
        return printf("%d|110|A function, every lap measured\n", BATCH) < 0;
    }
    double call = 1e9, reads = 1e9;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--) {
        keep_best(&call, call_empty);
        keep_best(&reads, read_counter_twice);
    }
    printf("%.2f %.2f\n", call, reads);
}
