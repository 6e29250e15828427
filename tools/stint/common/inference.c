/* Medians, the rank test, and their intervals. */
#include "inference.h"

#include <math.h>
#include <stdlib.h>

/* Up to this many pairs of runs, the test's distribution is counted exactly. Beyond, it is taken as normal,
 * which errs towards a wider interval. */
enum { EXACT_PAIRS = 2500 };

static int by_value(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

sample sort_sample(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
    return (sample){values, count};
}

double median_of(sample runs, bool are_whole) {
    double below = runs.values[(runs.count - 1) / 2];
    double median = below + (runs.values[runs.count / 2] / 2 - below / 2);
    return are_whole ? floor(median) : median;
}

/* The number of runs below the true median is binomial. Its terms are taken relative to the middle one, so
 * that none overflows. */
interval median_interval(sample runs) {
    size_t n = runs.count, left_out = n / 2;
    double term = 1, lower_half = 0;
    for (size_t k = n / 2 + 1; k-- > 0;) {
        lower_half += term;
        term *= (double)k / (double)(n - k + 1);
    }
    double total = 2 * lower_half - (n % 2 == 0), tail = lower_half;
    for (term = 1; left_out && tail > 0.025 * total; left_out--) {
        tail -= term;
        term *= (double)left_out / (double)(n - left_out + 1);
    }
    return (interval){runs.values[left_out], runs.values[n - 1 - left_out]};
}

/* What a standard normal exceeds with this chance, to within 0.0005 (Abramowitz and Stegun, 26.2.23). */
static double normal_bound(double chance) {
    double t = sqrt(-2 * log(chance));
    return t -
           (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/* The orders of the runs in which u differences are negative are counted by the coefficient of q^u in the
 * product over i from 1 to n of (1 - q^(m + i)) / (1 - q^i). */
static uint64_t exact_rank(size_t n, size_t m, double risk) {
    double orders[EXACT_PAIRS / 2 + 1] = {1}, all_orders = 1, tail = 0;
    size_t half = n * m / 2, rank = 0;
    for (size_t i = 1; i <= n; i++) {
        for (size_t u = half; u >= m + i; u--) orders[u] -= orders[u - m - i];
        for (size_t u = i; u <= half; u++) orders[u] += orders[u - i];
        all_orders = all_orders * (double)(m + i) / (double)i;
    }
    for (; rank < half; rank++) {
        tail += orders[rank];
        if (tail >= risk * all_orders) break;
    }
    return rank;
}

uint64_t critical_rank(size_t n, size_t m, double risk) {
    double pairs = (double)n * (double)m;
    if (pairs <= (double)EXACT_PAIRS) return n < m ? exact_rank(n, m, risk) : exact_rank(m, n, risk);
    double deviation = sqrt(pairs * (double)(n + m + 1) / 12);
    return (uint64_t)fmax(0, pairs / 2 + 0.5 - normal_bound(risk) * deviation);
}

/* Also narrows `around` to the nearest differences: the last that is counted, and the first that is not. */
static uint64_t count_differences_up_to(sample before, sample after, double limit, interval *around) {
    uint64_t count = 0;
    size_t taken = 0;
    for (size_t i = 0; i < before.count; i++) {
        double next = 0;
        while (taken < after.count && (next = distance(before.values[i], after.values[taken])) <= limit)
            taken++;
        if (taken < after.count && next < around->high) around->high = next;
        if (taken) around->low = fmax(around->low, distance(before.values[i], after.values[taken - 1]));
        count += taken;
    }
    return count;
}

/* By bisection, because the differences are too many to list. */
static double difference_of_rank(sample before, sample after, uint64_t rank) {
    double low = distance(before.values[before.count - 1], after.values[0]);
    double high = distance(before.values[0], after.values[after.count - 1]);
    while (low < high) {
        interval around = {low, high};
        double middle = low / 2 + high / 2;
        if (count_differences_up_to(before, after, middle > low && middle < high ? middle : low, &around) >=
            rank)
            high = around.low;
        else
            low = around.high;
    }
    return low;
}

interval shift_interval(sample before, sample after, uint64_t rank) {
    uint64_t pairs = (uint64_t)before.count * after.count;
    return (interval){difference_of_rank(before, after, rank),
                      difference_of_rank(before, after, pairs + 1 - rank)};
}

/* The quartiles of a normal distribution are 1.35 deviations apart, and on one the rank test needs pi / 3
 * times the runs of a t-test. */
double runs_to_resolve(sample before, sample after, double margin, double risk) {
    interval quartiles = shift_interval(before, after, (uint64_t)before.count * after.count / 4 + 1);
    double deviation = distance(quartiles.low, quartiles.high) / 1.35;
    double ratio = (normal_bound(risk) + normal_bound(0.2)) * deviation / fmax(margin, DBL_MIN);
    return 1.047 * ratio * ratio;
}
