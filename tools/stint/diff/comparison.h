/* The steps of `stint diff`: gather each side's runs, judge every region, and print the table. */
#ifndef STINT_DIFF_COMPARISON_H
#define STINT_DIFF_COMPARISON_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

enum { OLD, NEW, SIDES };

/* The root of the comparison's tree, above the profiles' own top-level regions. */
enum { WHOLE_RUN = 0 };

/* The metric that belongs to a profile of `stint run` as a whole. */
#define CONCURRENT_PEAK "concurrent_peak"

/* One region in one run. */
typedef struct {
    uint32_t region, flags;
    int64_t value; /* a counter's sum or a gauge's peak; STINT_UNAVAILABLE if the metric did not measure it */
    uint64_t calls;
    int64_t unseen; /* how much of a process's time polling can have missed */
} observation;

typedef struct {
    const char *path;
    uint32_t runs;
    STINTI_LIST(observation) observations;
} side;

/* One region in all the runs of one side. */
typedef struct {
    bool visited;
    uint32_t runs; /* that measured it; without any, the rest means nothing */
    uint32_t flags;
    int64_t median, low, high, unseen;
    uint64_t calls; /* in the median run */
} summary;

typedef enum {
    NOT_COMPARED,
    UNCHANGED,
    CHANGED,
    BELOW_MIN_DELTA,
    WITHIN_SPREAD,
    WITHIN_POLL,
    REGRESSION,
    ADDED,
    REMOVED,
    HALF_MEASURED, /* both sides visited it, and one measured it */
    VERDICTS
} verdict;

typedef struct {
    uint32_t region;
    verdict verdict;
    summary sides[SIDES];
    int64_t delta; /* a side without a figure counts as 0 */
} change;

typedef struct {
    const char *metric;
    bool gated;
    double fail_above; /* percent */
    int64_t min_delta;

    stinti_profile tree; /* every path of every run, and the metric as its one component; owns all memory */
    side sides[SIDES];
    const char *command;  /* the top-level label of the first profile of `stint run` */
    uint64_t merged_runs; /* how many runs the last profile read was merged from */

    change *changes; /* one for each region of the tree, largest first */
    size_t tally[VERDICTS];
} comparison;

static inline const stinti_column *metric_of(const comparison *diff) { return diff->tree.components.items; }

static inline size_t count_compared(const comparison *diff) {
    size_t count = 0;
    for (int kind = UNCHANGED; kind <= REGRESSION; kind++) count += diff->tally[kind];
    return count;
}

/* Reads the profile, or the folder of profiles, at the side's path. Gives false after printing why. */
bool gather_runs(comparison *diff, side *into);

/* Gives false when memory has run out. */
bool judge_changes(comparison *diff);

/* `limit` is the most rows in a list. Regressions have as many again to themselves. */
void put_comparison(stinti_buffer *out, const comparison *diff, size_t limit, bool colour);

#endif
