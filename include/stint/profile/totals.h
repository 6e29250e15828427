/* A per-process component's figure for the whole run. */
#ifndef STINTI_PROFILE_TOTALS_H
#define STINTI_PROFILE_TOTALS_H

#include "profile.h"

/* Gives the total, which for a gauge is raised to its highest peak in any region: threads go on while a
 * snapshot is taken. */
STINTI_LOCAL int64_t stinti_set_total(stinti_profile *profile, const char *label, int64_t total) {
    uint32_t component = stinti_find_component(profile, label);
    if (component == STINTI_NO_COMPONENT || total == STINT_UNAVAILABLE) return total;
    stinti_column *column = &profile->components.items[component];
    for (size_t row = 0; column->kind == STINT_GAUGE && row < profile->regions.count; row++) {
        const stinti_metric *metric = stinti_find_metric(&profile->regions.items[row], component);
        if (metric) total = stinti_max(total, metric->peak);
    }
    return column->total = total;
}

#endif
