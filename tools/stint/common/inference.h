/* What repeated runs say about a figure. Only their order is used, so that no shape of noise is assumed and a
 * stray run weighs no more than any other. */
#ifndef STINT_COMMON_INFERENCE_H
#define STINT_COMMON_INFERENCE_H

#include <stint/base/quantity.h>

#include <float.h>
#include <math.h>
#include <stddef.h>

/* One figure from each of several runs, lowest first. It is never empty. */
typedef struct {
    const double *values;
    size_t count;
} sample;

typedef struct {
    double low, high;
} interval;

static inline double distance(double from, double to) {
    double apart = to - from;
    return isinf(apart) ? copysign(DBL_MAX, apart) : apart;
}

sample sort_sample(double *values, size_t count);

/* That of whole numbers is rounded down to one. */
double median_of(sample runs, bool are_whole);

/* The fewest runs whose lowest and highest hold the true median with 95% confidence. */
enum { RUNS_FOR_AN_INTERVAL = 6 };

/* Holds the true median with at least 95% confidence. From too few runs it is their range. */
interval median_interval(sample runs);

/* The Mann-Whitney test: of the differences between each of `n` runs and each of `m` others, the true shift
 * lies below the one of this rank, counted from 1, with a chance below `risk`. It is 0 if there are too
 * few runs for any rank to be that safe. */
uint64_t critical_rank(size_t n, size_t m, double risk);

/* The Hodges-Lehmann interval for the shift from `before` to `after`: the differences of this rank from
 * either end. */
interval shift_interval(sample before, sample after, uint64_t rank);

/* About how many runs a side would, four times in five, keep that interval's end within `margin` of the
 * shift, if the noise stays as it is. */
double runs_to_resolve(sample before, sample after, double margin, double risk);

#endif
