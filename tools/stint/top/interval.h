/* What a program did between two of its checkpoints. */
#ifndef STINT_TOP_INTERVAL_H
#define STINT_TOP_INTERVAL_H

#include "../common/queries.h"
#include "values.h"
#include <stint/format/marks.h>

typedef enum {
    COLUMN_CALLS,
    COLUMN_SHARE,
    COLUMN_SELF,
    COLUMN_P50,
    COLUMN_P99,
    COLUMN_P999,
    COLUMN_MAX,
    COLUMNS
} interval_column;

/* The starts, the sum, the self, and then figures of one lap. */
typedef struct {
    stinti_figure figures[COLUMNS];
} interval_row;

typedef struct {
    int64_t length;     /* in nanoseconds */
    uint32_t component; /* of the later profile: the counter that the figures are of, if there is any */
    int64_t whole;      /* what its shares are of */
    interval_row *rows; /* one for each region of the later profile */
    interval_values values;
} interval;

/* For each region of `now`, the one in `before` with its path, or STINTI_NO_REGION. NULL without memory. */
uint32_t *match_regions(const stinti_profile *before, stinti_profile *now);

/* An empty `before` stands for the start of the run. The rows last as long as `now`, and are NULL without
 * memory. `metric` may name the counter. */
interval measure_interval(const stinti_profile *before, stinti_profile *now, const char *metric);

#endif
