/* Gives the runtime the heap's components, and the profile its totals. */
#ifndef STINTI_HEAP_FEATURE_H
#define STINTI_HEAP_FEATURE_H

#include "../components/watermark.h"
#include "../profile/totals.h"
#include "source.h"

static stinti_watermark stinti_heap_watermark;
static stint_place stinti_place_of_heap_peak; /* between the two hooks of a snapshot */

STINTI_LOCAL int64_t stinti_live_bytes(void) { return stinti_read_live(false, NULL); }

STINTI_LOCAL void stinti_watch_heap(stint_meter *meter, stinti_action action) {
    if (action != STINTI_STOP || meter->stinti_state & STINTI_RUNNING)
        stinti_watch(&stinti_heap_watermark, stinti_read_live, meter, action);
}

STINTI_LOCAL void stinti_read_heap_totals(const stinti_collection *collection) {
    stinti_heap *heap = &collection->profile->heap;
    int64_t anonymous = collection->profile->memory.anonymous;
    heap->counted = true;
    stinti_place_of_heap_peak = stinti_describe_ledgers(heap, collection->is_exit);
    if (anonymous < 0) return;
    /* Where the allocator has not said, private memory is taken to be its own, up to what it once needed. */
    if (heap->resident == STINT_UNAVAILABLE) heap->resident = heap->peak_live + heap->peak_live / 8;
    heap->resident = stinti_min(heap->resident, anonymous);
    heap->held_is_estimate = heap->held == STINT_UNAVAILABLE;
    if (heap->held_is_estimate) heap->held = stinti_max(heap->resident, heap->live);
}

STINTI_LOCAL void stinti_collect_heap(const stinti_collection *collection) {
    stinti_heap *heap = &collection->profile->heap;
    heap->peak_region = stinti_runtime()->row_of(collection->rows, stinti_place_of_heap_peak);
    heap->peak_live = stinti_set_total(collection->profile, "heap_live", heap->peak_live);
}

STINTI_LOCAL void stinti_heap_after_fork(stinti_thread *thread STINTI_UNUSED) {
    stinti_watermark_after_fork(&stinti_heap_watermark);
    stinti_ledgers_after_fork();
}

STINTI_LOCAL void stinti_add_heap(void) {
    static stinti_definition allocated, allocations, live;
    const char *obstacle = stinti_heap_obstacle();
    stinti_hooks hooks = STINTI_ZERO;
    if (obstacle) {
        stinti_explain_uncounted_heap(obstacle);
        return;
    }
    allocated.record = stinti_thread_allocated;
    allocations.record = stinti_thread_allocations;
    live.record = stinti_live_bytes;
    live.act = stinti_watch_heap;
    stinti_runtime()->supply(STINTI_ENTRY_heap_allocated, &allocated, NULL);
    stinti_runtime()->supply(STINTI_ENTRY_heap_allocations, &allocations, NULL);
    stinti_runtime()->supply(STINTI_ENTRY_heap_live, &live, NULL);
    hooks.before_collect = stinti_read_heap_totals;
    hooks.collect = stinti_collect_heap;
    hooks.after_fork = stinti_heap_after_fork;
    stinti_runtime()->add_feature("heap", &hooks);
}

#define stinti_add_linked_heap STINTI_VERSIONED(stinti_add_heap)

#ifdef __cplusplus
extern "C" {
#endif

/* Of several files with this header, the linker keeps this from the one whose malloc it keeps. */
__attribute__((weak, visibility("hidden"))) void stinti_add_linked_heap(void);
__attribute__((noinline, no_instrument_function)) void stinti_add_linked_heap(void) {
    static bool is_added;
    if (!STINTI_TEST_AND_SET(is_added)) stinti_add_heap();
}

#ifdef __cplusplus
}
#endif

#endif
