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

int steps_of_work = 3500;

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

static size_t index_of(const bench_case *const *cases, size_t count, void (*run)(size_t)) {
    size_t at = 0;
    while (at < count && cases[at]->run != run) at++;
    return at;
}

/* Each case once to warm up, and once to be counted. */
static int run_for_counting(const bench_case *const *cases, size_t count) {
    steps_of_work = 0;
    for (size_t i = 0; i < count; i++) {
        if (cases[i]->laps > LONG_BATCH) continue;
        cases[i]->run(cases[i]->laps);
        counted_batch(cases[i]);
        size_t work = index_of(cases, count, cases[i]->work);
        printf("%zu|%d|%s|%s\n", cases[i]->laps, cases[i]->instructions, cases[i]->name,
               work < count ? cases[work]->name : "");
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

    /* The long ones come last: they leave a tree so large that every other search would miss the caches. */
    for (int is_long = 0; is_long < 2; is_long++) {
        for (long round = 0; round < (is_long ? 10 : rounds); round++) {
            for (size_t i = 0; i < count; i++) {
                if ((cases[i]->laps > LONG_BATCH) != is_long) continue;
                double time = nanoseconds_a_lap(cases[i]);
                if (!round || time < best[i]) best[i] = time;
            }
        }
    }

    for (size_t i = 0, work; i < count; i++)
        if ((work = index_of(cases, count, cases[i]->work)) < count) best[i] -= best[work];

    printf("%-36s %10s %8s %8s\n", "One start and stop", "ns", "ratio", "target");
    for (size_t i = 0; i < count; i++) {
        size_t base = index_of(cases, count, cases[i]->baseline);
        printf("%-36s %10.1f", cases[i]->name, best[i]);
        if (base < count) printf(" %8.2f", best[i] / best[base]);
        if (cases[i]->target > 0)
            printf(" %8.2f%s", cases[i]->target, verdict(best[i] / best[base], cases[i]->target));
        printf("\n");
    }
}
