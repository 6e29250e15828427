/* The lines that open a report by naming the slowest rank, thread and row. */
#ifndef STINTI_FORMAT_SLOWEST_H
#define STINTI_FORMAT_SLOWEST_H

#include "balance.h"

/* The row in which one member is farthest behind the others, or NULL if none is by enough to matter. A row is
 * passed over for a descendant that has most of its delay. */
STINTI_NEVER_INLINE const stinti_region *stinti_find_delay(stinti_report *report, bool by_rank,
                                                           double *longest) {
    const stinti_profile *profile = report->profile;
    const stinti_region *found = NULL;
    double *below = STINTI_NEW(&report->scratch, double, profile->regions.count);
    *longest = (double)stinti_max(
        profile->run.total.wall / stinti_max((int64_t)profile->run.processes, 1) / 20, 1000000);
    for (size_t i = profile->regions.count; below && i-- > 0;) {
        const stinti_region *region = &profile->regions.items[i];
        const stinti_spread *spread =
            stinti_spread_of(profile, stinti_measured(region, report->wall), by_rank);
        double delay = region->async ? 0 : stinti_lead_of(spread), most = delay > below[i] ? delay : below[i];
        if (region->parent != STINTI_NO_REGION && most > below[region->parent]) below[region->parent] = most;
        if (delay < *longest || delay * 5 < (double)spread->highest || below[i] * 1.5 > delay ||
            stinti_is_wait(region->label))
            continue;
        *longest = delay;
        found = region;
    }
    return found;
}

/* A slow thread makes its rank slow too, so the thread is named unless it explains little. */
STINTI_NEVER_INLINE void stinti_put_slowest(stinti_report *report, unsigned views) {
    stinti_buffer *out = report->out;
    double delay, rank_delay;
    if (report->weight != report->wall || !(views & STINTI_VIEWS_WITH_SPREADS)) return;
    const stinti_region *region = stinti_find_delay(report, false, &delay),
                        *of_rank = stinti_find_delay(report, true, &rank_delay);
    bool by_rank = of_rank && (!region || rank_delay > 4 * delay);
    if (by_rank) region = of_rank, delay = rank_delay;
    if (!region) return;
    const stinti_metric *wall = stinti_measured(region, report->wall);
    const stinti_spread *spread = stinti_spread_of(report->profile, wall, by_rank);
    stinti_put(out, "Slowest: ");
    stinti_put_member(out, &report->profile->run, by_rank ? spread->slowest : wall->team_rank,
                      by_rank ? -1 : spread->slowest);
    stinti_put(out, " in ");
    stinti_put_name_within(out, region->label, report->options.page_width - 40);
    stinti_put_phrase(out,
                      stinti_marks_of_parts(report->profile, wall)
                          ? "\n  about $t, where the others average $t.\n"
                          : "\n  $t, where the others average $t.\n",
                      spread->highest, spread->highest - stinti_round(delay));
}

#endif
