/* What a program noted between two of its checkpoints. */
#ifndef STINT_TOP_VALUES_H
#define STINT_TOP_VALUES_H

#include <stint/format/report.h>

typedef struct {
    uint32_t region, name;
    uint64_t count, non_finite;
    double sum; /* not finite if it cannot be told */
    double last;
} interval_value;

typedef STINTI_LIST(interval_value) interval_values;

/* `matches` are those of match_regions. The list lasts as long as `now`. */
interval_values subtract_values(const stinti_profile *before, stinti_profile *now, const uint32_t *matches);

/* Of an interval that is `length` long. It heeds the report's `value` and `max_rows`. */
void put_interval_values(stinti_report *report, const interval_values *values, int64_t length);

#endif
