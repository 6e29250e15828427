/* The memory of all the living processes together: its peak, and its curve. */
#ifndef STINT_RUN_LINUX_TOTALS_H
#define STINT_RUN_LINUX_TOTALS_H

#include "tracker.h"

enum { MOST_POINTS = 1024 };

typedef struct {
    process_tracker *tracker;
    memory_step points[MOST_POINTS]; /* levels, not yet changes */
    size_t count;
    memory_step level; /* the last sums, less those who have ended since */
    int64_t spacing;
    int64_t pss_spent, pss_read, next_pss;
} memory_totals;

void start_totals(memory_totals *totals, process_tracker *tracker);
int64_t summed_rss(const process_tracker *tracker);
void update_pss(memory_totals *totals);
void note_totals(memory_totals *totals);
void finish_totals(memory_totals *totals, int64_t end);

#endif
