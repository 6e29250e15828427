/* Subtracts one checkpoint from the next. */
#include "interval.h"

#include <stint/format/outline.h>

enum { BUCKETS = STINTI_OCTAVES * STINTI_OCTAVE, FARTHEST_MOVE = 4 };

/* One region in one checkpoint. */
typedef struct {
    const stinti_region *region;
    const stinti_metric *metric;
    int64_t open; /* how many of the metric's laps were still running */
} side;

typedef struct {
    int64_t laps[BUCKETS]; /* all 0 between two regions */
    int first, last;
} difference;

static int64_t as_figure(uint64_t tally) { return tally > INT64_MAX ? INT64_MAX : (int64_t)tally; }

static int64_t less(int64_t now, int64_t before) { return stinti_saturating_add(now, -before); }

uint32_t *match_regions(const stinti_profile *before, stinti_profile *now) {
    uint32_t *matches = STINTI_NEW(&now->arena, uint32_t, now->regions.count + 1);
    for (size_t i = 0; matches && i < now->regions.count; i++) {
        const stinti_region *region = &now->regions.items[i];
        bool is_top = region->parent == STINTI_NO_REGION;
        uint32_t parent = is_top ? STINTI_NO_REGION : matches[region->parent];
        matches[i] =
            is_top || parent != STINTI_NO_REGION ? stinti_find_region(before, parent, region->label) : parent;
    }
    return matches;
}

static side side_of(const stinti_profile *profile, uint32_t index, uint32_t component) {
    static const stinti_region no_region;
    static const stinti_metric no_metric;
    side found = {index == STINTI_NO_REGION ? &no_region : &profile->regions.items[index], &no_metric, 0};
    const stinti_metric *metric = stinti_measured(found.region, component);
    if (metric) found.metric = metric;
    if (metric && stinti_is_wall_clock(&profile->components.items[component]))
        found.open = stinti_min(as_figure(found.region->open), as_figure(metric->statistics.laps));
    return found;
}

static void add_bin(difference *change, uint32_t bucket, int64_t laps) {
    change->laps[bucket] = stinti_saturating_add(change->laps[bucket], laps);
    if ((int)bucket < change->first) change->first = (int)bucket;
    if ((int)bucket > change->last) change->last = (int)bucket;
}

static void add_laps(difference *change, const stinti_metric *metric, int sign) {
    const stinti_statistics *laps = &metric->statistics;
    const stinti_bin *bins = metric->histogram.items;
    if (laps->laps && laps->min == laps->max) /* a profile has no histogram of those */
        add_bin(change, stinti_bucket_of(laps->min), sign * as_figure(laps->laps));
    else
        for (size_t i = 0; i < metric->histogram.count; i++)
            add_bin(change, bins[i].bucket, sign * as_figure(bins[i].laps));
}

/* Ticks are converted afresh at each checkpoint, so old laps can leave a bucket and look new in the next one.
 * Takes them off there, and gives how many are still missing. */
static int64_t cancel_moves(difference *change, int distance) {
    int64_t missing = 0, *laps = change->laps;
    for (int at = change->first; at <= change->last; at++) {
        for (int turn = 0; turn < 2 && laps[at] < 0; turn++) {
            int below = at >= distance ? at - distance : at,
                above = at + distance < BUCKETS ? at + distance : at;
            int source = laps[below] > laps[above] ? below : above;
            int64_t moved = stinti_max(stinti_min(-laps[at], laps[source]), 0);
            laps[at] += moved;
            laps[source] -= moved;
        }
        missing = stinti_saturating_add(missing, stinti_max(-laps[at], 0));
    }
    return missing;
}

/* Gives `metric` the distribution of the laps that ran in the interval, in `bins`. */
static void subtract_laps(const side *before, const side *now, difference *change, stinti_bin *bins,
                          stinti_metric *metric) {
    change->first = BUCKETS;
    change->last = -1;
    add_laps(change, now->metric, 1);
    add_laps(change, before->metric, -1);
    /* A lap that was open has grown out of its bucket, and is rightly missing there. */
    for (int distance = 1; distance <= FARTHEST_MOVE; distance++)
        if (cancel_moves(change, distance) <= before->open) break;
    size_t count = 0;
    for (int at = change->first; at <= change->last; at++) {
        if (change->laps[at] > 0) bins[count++] = (stinti_bin){(uint32_t)at, (uint64_t)change->laps[at]};
        change->laps[at] = 0;
    }
    metric->histogram = (stinti_histogram){bins, count, count};
    if (!count) return;
    const stinti_statistics *all = &now->metric->statistics;
    int64_t *ends[] = {&metric->statistics.min, &metric->statistics.max};
    for (size_t i = 0; i < 2; i++)
        *ends[i] =
            stinti_max(all->min, stinti_min(stinti_bucket_middle(bins[i * (count - 1)].bucket), all->max));
}

/* The sums, and in `laps` those that ended in the interval. */
static stinti_metric subtract_sums(const side *before, const side *now) {
    const stinti_metric *early = before->metric, *late = now->metric;
    int64_t ended =
        less(as_figure(late->statistics.laps) - now->open, as_figure(early->statistics.laps) - before->open);
    stinti_metric metric = {.component = late->component, .statistics.laps = (uint64_t)stinti_max(ended, 0)};
    /* The sums of a region that did not run still differ, by the conversion of ticks. */
    if (ended <= 0 && !now->open && !before->open && now->region->count == before->region->count)
        return metric;
    metric.sum = stinti_max(less(late->sum, early->sum), 0);
    metric.self = stinti_max(stinti_min(less(late->self, early->self), metric.sum), 0);
    /* A difference of two bounds is no bound. */
    if ((early->flags | late->flags) & STINTI_SUM_FLAGS) metric.flags = STINTI_ESTIMATE;
    /* A lap that was open and is now unfinished has taken its time out of the sum. */
    if (before->open && now->region->unfinished > before->region->unfinished) metric.flags |= STINTI_PARTIAL;
    if (late->sum == INT64_MAX) metric.flags |= STINTI_PARTIAL;
    return metric;
}

static void fill_row(const stinti_profile *profile, const side *before, const side *now, difference *change,
                     stinti_figure *figures) {
    /* A percentile needs one lap in `laps` above it, or it is only another name for the longest. */
    static const struct {
        stinti_statistic which;
        int64_t laps;
    } percentiles[] = {
        {STINTI_FIGURE_P50, 2}, {STINTI_FIGURE_P99, 100}, {STINTI_FIGURE_P999, 1000}, {STINTI_FIGURE_MAX, 1}};
    for (int i = 0; i < COLUMNS; i++) figures[i].amount = STINT_UNAVAILABLE;
    figures[COLUMN_CALLS].amount =
        stinti_max(as_figure(now->region->count) - as_figure(before->region->count), 0);
    if (!now->metric->statistics.laps) return;

    stinti_metric metric = subtract_sums(before, now);
    int64_t ended = as_figure(metric.statistics.laps), open = stinti_max(before->open, now->open);
    stinti_region region = {.count = now->region->count, .metrics = &metric};
    if (metric.sum) region.overhead = less(now->region->overhead, before->region->overhead);
    metric.statistics.laps = (uint64_t)stinti_max(ended, 1);
    figures[COLUMN_SHARE] = stinti_figure_of(profile, &region, &metric, STINTI_FIGURE_SUM);
    figures[COLUMN_SELF] = stinti_figure_of(profile, &region, &metric, STINTI_FIGURE_SELF);
    if (!ended) return;

    stinti_bin bins[BUCKETS];
    subtract_laps(before, now, change, bins, &metric);
    for (size_t i = 0; metric.histogram.count && i < STINTI_COUNT_OF(percentiles); i++) {
        if (ended < percentiles[i].laps) continue;
        stinti_figure *figure = &figures[COLUMN_P50 + i];
        *figure = stinti_figure_of(profile, &region, &metric, percentiles[i].which);
        /* A histogram does not say which laps are open. It matters when few laps lie above the figure. */
        if (open > ended / percentiles[i].laps / 2) figure->marks |= STINTI_ESTIMATE;
    }
}

interval measure_interval(const stinti_profile *before, stinti_profile *now, const char *metric) {
    stinti_report early, late;
    stinti_begin_report(&early, NULL, before, NULL);
    stinti_begin_report(&late, NULL, now, &(stinti_text_options){.sort = metric});
    interval result = {.length = time_of(now) - time_of(before), .component = late.lead};
    uint32_t earlier = late.lead == STINTI_NO_COMPONENT
                           ? late.lead
                           : stinti_find_component(before, now->components.items[late.lead].label);
    result.whole = late.lead == late.wall
                       ? result.length
                       : less(stinti_whole_of(&late, late.lead), stinti_whole_of(&early, earlier));
    const uint32_t *matches = match_regions(before, now);
    difference *change = STINTI_NEW(&now->arena, difference, 1);
    if (matches) result.values = subtract_values(before, now, matches);
    if (matches && change) result.rows = STINTI_NEW(&now->arena, interval_row, now->regions.count + 1);
    for (uint32_t i = 0; result.rows && i < now->regions.count; i++) {
        side from = side_of(before, matches[i], earlier), to = side_of(now, i, late.lead);
        fill_row(now, &from, &to, change, result.rows[i].figures);
    }
    return result;
}
