/* The one figure that stands for a region in a run: what --stat chooses. */
#ifndef STINT_COMMON_STATISTIC_H
#define STINT_COMMON_STATISTIC_H

#include <stint/format/marks.h>

typedef enum {
    STAT_SUM,
    STAT_SELF,
    STAT_HIGHEST,
    STAT_MEAN,
    STAT_MAX,
    STAT_MIN,
    STAT_LAST,
    STAT_P50,
    STAT_P99,
    STAT_P999,
    STATISTICS
} statistic;

/* Gives false after saying which there are. */
bool parse_statistic(const char *command, const char *text, statistic *stat);

/* A gauge's `sum` and `highest` are both its "peak". */
const char *name_statistic(statistic stat, stint_kind kind);

/* Whether it describes one lap, so that it does not add up over regions. */
static inline bool is_of_a_lap(statistic stat) { return stat >= STAT_MEAN; }

static inline bool gauges_have(statistic stat) { return stat != STAT_SELF && stat < STAT_LAST; }

static inline bool values_have(statistic stat) { return stat < STAT_P50; }

/* Of one of the region's metrics, which may be NULL. */
stinti_figure take_statistic(const stinti_profile *profile, const stinti_region *region,
                             const stinti_metric *metric, statistic stat);

/* The same of a value, whose `self` is its sum. It is not finite where there is none. */
double take_value_statistic(const stinti_value *value, statistic stat);

#endif
