/* Gives each region its owners' part of the heap, and of its cost. Safe in a signal handler. */
#ifndef STINTI_HEAP_REGIONS_H
#define STINTI_HEAP_REGIONS_H

#include "../core/module.h"
#include "../weights/estimates.h"
#include "overhead.h"

STINTI_LOCAL const stinti_listed_owner *stinti_listed_owners(void) {
    return stinti_has_log() ? STINTI_LOAD(stinti_owners.newest) : NULL;
}

/* What each region retains, with its descendants. */
STINTI_LOCAL void stinti_describe_retention(const stinti_collection *collection) {
    stinti_profile *profile = collection->profile;
    const stinti_heap_totals *totals = &stinti_log_totals()->heap;
    if (!STINTI_PEEK(totals->is_partial))
        profile->heap.sample = stinti_max(STINTI_PEEK(totals->mean), STINTI_PEEK(totals->thinned_mean));
    for (const stinti_listed_owner *listed = stinti_listed_owners(); listed; listed = listed->older) {
        const stinti_owner *owner = listed->owner;
        int64_t retained = STINTI_PEEK(owner->retained.bytes);
        uint32_t row =
            retained ? stinti_runtime()->row_of(collection->rows, listed->place) : STINTI_NO_REGION;
        if (row != STINTI_NO_REGION) profile->regions.items[row].retained += retained;
    }
    for (size_t row = profile->regions.count; row-- > 0;) {
        const stinti_region *region = &profile->regions.items[row];
        if (region->parent != STINTI_NO_REGION)
            profile->regions.items[region->parent].retained += region->retained;
    }
}

/* The owners say which regions bear it. */
STINTI_LOCAL void stinti_add_heap_overhead(const stinti_collection *collection) {
    stinti_profile *profile = collection->profile;
    profile->run.overhead += stinti_cost_of_counting(profile->heap.allocations);
    for (const stinti_listed_owner *listed = stinti_listed_owners(); listed; listed = listed->older) {
        const stinti_owner *owner = listed->owner;
        int64_t time = STINTI_PEEK(owner->own_time);
        profile->run.overhead += time;
        if (!time) continue; /* too few blocks to go by */
        time += stinti_cost_of_counting(stinti_whole_blocks(STINTI_PEEK(owner->allocated.blocks)));
        uint32_t row = stinti_runtime()->row_of(collection->rows, listed->place);
        if (row != STINTI_NO_REGION) profile->regions.items[row].self_overhead += time;
        for (; row != STINTI_NO_REGION && profile->regions.items[row].count;
             row = profile->regions.items[row].parent)
            profile->regions.items[row].overhead += time;
    }
}

#endif
