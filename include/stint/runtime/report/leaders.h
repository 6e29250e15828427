/* The thread that starts a team does its share inside regions of its own, as "total > work", while the others
 * have "work" at the top. To a user that is one region on several threads, so its spread takes in both. */
#ifndef STINTI_RUNTIME_REPORT_LEADERS_H
#define STINTI_RUNTIME_REPORT_LEADERS_H

#include "../../profile/balance.h"
#include "rows.h"

typedef struct {
    uint32_t twin;         /* the row of other threads whose whole path is the end of this one's */
    bool is_within_twin;   /* this row or one above it has a twin */
    int64_t leader, share; /* of a twin: the leader's number plus one, and its figure */
} stinti_leader_row;

/* When all threads have been collected. A leader's rows with the same twin add up. */
STINTI_NEVER_INLINE void stinti_count_leaders_in(stinti_rows *all) {
    const stinti_profile *profile = all->profile;
    const stinti_region *regions = profile->regions.items;
    const size_t count = profile->regions.count;
    stinti_leader_row *rows = STINTI_NEW(&all->scratch, stinti_leader_row, count);
    for (uint32_t component = 0; rows && component < profile->components.count; component++) {
        bool is_gauge = profile->components.items[component].kind == STINT_GAUGE;
        memset(rows, 0, count * sizeof *rows);
        for (size_t i = 0; i < count; i++) {
            const stinti_region *region = &regions[i];
            stinti_leader_row *row = &rows[i];
            if (region->parent == STINTI_NO_REGION || region->threads != 1) continue;
            const stinti_leader_row *above = &rows[region->parent];
            row->is_within_twin = above->is_within_twin;
            row->twin =
                above->is_within_twin && above->twin == STINTI_NO_REGION
                    ? STINTI_NO_REGION
                    : stinti_find_region(profile, above->is_within_twin ? above->twin : STINTI_NO_REGION,
                                         region->label);
            if (row->twin == STINTI_NO_REGION || regions[row->twin].thread_set & region->thread_set) continue;
            row->is_within_twin = true;
            const stinti_spread *own =
                stinti_spread_of(profile, stinti_find_metric(region, component), false);
            stinti_leader_row *twin = &rows[row->twin];
            if (!own->members || (twin->leader && twin->leader != own->slowest + 1)) continue;
            twin->share = is_gauge && twin->leader ? stinti_max(twin->share, own->total)
                                                   : stinti_saturating_add(twin->share, own->total);
            twin->leader = own->slowest + 1;
        }
        for (size_t i = 0; i < count; i++) {
            stinti_metric *metric = rows[i].leader ? stinti_find_metric(&regions[i], component) : NULL;
            if (!metric) continue;
            metric->team = *stinti_spread_of(profile, metric, false);
            stinti_merge_spread(&metric->team, NULL, rows[i].share, rows[i].leader - 1);
        }
    }
}

#endif
