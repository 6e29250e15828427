/* What the benchmarks share. A missed target is only said: the machine may have been busy. */
#ifndef STINT_BENCH_FIGURES_H
#define STINT_BENCH_FIGURES_H

#include <stdlib.h>
#include <time.h>

static inline double nanoseconds_by(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static inline double seconds_now(void) { return nanoseconds_by(CLOCK_MONOTONIC) / 1e9; }

static inline int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. */
static inline double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_size);
    return values[count / 2];
}

static inline const char *verdict(double figure, double target) { return figure > target ? "  missed" : ""; }

#endif
