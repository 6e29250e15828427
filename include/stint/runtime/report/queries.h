/* Questions about one thread's nodes, answered without a snapshot. */
#ifndef STINTI_RUNTIME_REPORT_QUERIES_H
#define STINTI_RUNTIME_REPORT_QUERIES_H

#include "collect.h"

STINTI_LOCAL stinti_node *stinti_newest_node(stinti_thread *thread) {
    return STINTI_LOAD(stinti_state_of(thread)->nodes.newest);
}

STINTI_LOCAL int64_t stinti_sum_in_node(stinti_node *node, const char *component) {
    stinti_word label = {component, strlen(component)};
    uint32_t entry = stinti_find_entry(label, false);
    if (entry == STINTI_NO_SLOT || node->plan->slots[entry] == STINTI_NO_SLOT) return STINT_UNAVAILABLE;
    stinti_track_copy copy;
    int64_t skipped;
    stinti_copy_track(&stinti_tracks_of(node)[node->plan->slots[entry]], &copy);
    if (!copy.statistics.laps) return 0;
    return stinti_saturating_add(
        copy.statistics.sum,
        stinti_extrapolate(&copy, stinti_pending_skips(node), entry == STINTI_ENTRY_wall_clock, &skipped));
}

#endif
