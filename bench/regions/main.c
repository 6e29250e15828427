/* Times every case in turn, round after round, and prints the best batch of each beside its baseline's.
 * Usage: bench_regions [ROUNDS], or bench_regions count as instructions.sh runs it. */
#include "../figures.h"
#include "cases.h"

#include <stint/stint.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CASE_LIMIT = 64, LONG_BATCH = 1000000 };

char numbered_labels[MANY_SIBLINGS][LABEL_SIZE];

static double nanoseconds_a_lap(const bench_case *work) {
    double start = nanoseconds_by(CLOCK_MONOTONIC);
    work->run(work->laps);
    return (nanoseconds_by(CLOCK_MONOTONIC) - start) / (double)work->laps;
}

/* What callgrind counts. */
__attribute__((noinline)) void counted_batch(const bench_case *work) {
    work->run(work->laps);
    __asm__ volatile(""); /* no tail call */
}

/* Each case once to warm up, and once to be counted. */
static int run_for_counting(const bench_case *const *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (cases[i]->laps > LONG_BATCH) continue;
        cases[i]->run(cases[i]->laps);
        counted_batch(cases[i]);
        printf("%zu|%d|%s\n", cases[i]->laps, cases[i]->instructions, cases[i]->name);
    }
    return 0;
}

int main(int argc, char **argv) {
    const bench_case *cases[CASE_LIMIT];
    double best[CASE_LIMIT] = {0};
    size_t count = 0;
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 300;
    stint_set("output", "none");
    for (int i = 0; i < MANY_SIBLINGS; i++) snprintf(numbered_labels[i], LABEL_SIZE, "region %d", i);
    for (const bench_case *work = own_cases; work->name; work++) cases[count++] = work;
    for (const bench_case *work = peer_cases(); work->name; work++) cases[count++] = work;

    if (argc > 1 && !strcmp(argv[1], "count")) return run_for_counting(cases, count);

    for (long round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            if (cases[i]->laps > LONG_BATCH && round % 30) continue;
            double time = nanoseconds_a_lap(cases[i]);
            if (!round || time < best[i]) best[i] = time;
        }
    }

    printf("%-36s %10s %8s %8s\n", "One start and stop", "ns", "ratio", "target");
    for (size_t i = 0; i < count; i++) {
        printf("%-36s %10.1f", cases[i]->name, best[i]);
        for (size_t base = 0; base < count; base++) {
            if (cases[base]->run != cases[i]->baseline) continue;
            double ratio = best[i] / best[base];
            printf(" %8.2f", ratio);
            if (cases[i]->target > 0) printf(" %8.2f%s", cases[i]->target, verdict(ratio, cases[i]->target));
        }
        printf("\n");
    }
}
