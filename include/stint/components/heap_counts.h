/* The use of malloc, as <stint/heap.h> counts it. */
#ifndef STINTI_COMPONENTS_HEAP_COUNTS_H
#define STINTI_COMPONENTS_HEAP_COUNTS_H

#include "watermark.h"

enum { STINTI_HEAP_ALLOCATED, STINTI_HEAP_ALLOCATIONS, STINTI_HEAP_LIVE };

STINTI_READER(stinti_allocated, read_heap, STINTI_HEAP_ALLOCATED)
STINTI_READER(stinti_allocations, read_heap, STINTI_HEAP_ALLOCATIONS)
STINTI_READER(stinti_live, read_heap, STINTI_HEAP_LIVE)

STINTI_INLINE void stinti_start_live(stint_meter *meter) {
    stinti_runtime()->watch_heap(meter, STINTI_START);
}
STINTI_INLINE void stinti_stop_live(stint_meter *meter) { stinti_runtime()->watch_heap(meter, STINTI_STOP); }
STINTI_INLINE void stinti_sample_live(stint_meter *meter) {
    stinti_runtime()->watch_heap(meter, STINTI_SAMPLE);
}

STINT_COMPONENT(heap_allocated, STINT_COUNTER, STINT_THREAD, STINT_BYTES, stinti_allocated,
                "Requested from the allocator");
STINT_COMPONENT(heap_allocations, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_allocations,
                "Calls that allocated");
STINT_COMPONENT_CUSTOM(heap_live, STINT_GAUGE, STINT_PROCESS, STINT_BYTES, stinti_live, stinti_start_live,
                       stinti_stop_live, stinti_sample_live, "Allocated and not yet freed");

#define stint_heap_allocated stint_component_heap_allocated
#define stint_heap_allocations stint_component_heap_allocations
#define stint_heap_live stint_component_heap_live

#ifdef STINTI_HAS_RUNTIME

#include "heap_source.h"

static struct {
    const stinti_heap_source *source;
    stinti_watermark watermark;
} stinti_heap_counts STINTI_UNUSED;

/* A source that works is kept over one that does not. */
STINTI_LOCAL void stinti_count_heap(const stinti_heap_source *source) {
    const stinti_heap_source *present = STINTI_LOAD(stinti_heap_counts.source);
    if (!present || present->failure) STINTI_STORE(stinti_heap_counts.source, source);
}

STINTI_NEVER_INLINE const stinti_heap_source *stinti_working_heap_source(void) {
    const stinti_heap_source *source = STINTI_LOAD(stinti_heap_counts.source);
    if (source && !source->failure) return source;
    stinti_unavailable(source ? source->failure : "include <stint/heap.h> in one file of the program", 0);
    return NULL;
}

STINTI_LOCAL int64_t stinti_read_heap_mark(bool then_reset, int64_t *mark) {
    const stinti_heap_source *source = stinti_working_heap_source();
    return source ? source->live(then_reset, mark) : STINT_UNAVAILABLE;
}

STINTI_LOCAL int64_t stinti_serve_heap(int which) {
    if (which == STINTI_HEAP_LIVE) return stinti_read_heap_mark(false, NULL);
    const stinti_heap_source *source = stinti_working_heap_source();
    if (!source) return STINT_UNAVAILABLE;
    return which == STINTI_HEAP_ALLOCATED ? source->thread_allocated() : source->thread_allocations();
}

STINTI_LOCAL void stinti_watch_heap(stint_meter *meter, stinti_action action) {
    stinti_watch(&stinti_heap_counts.watermark, stinti_read_heap_mark, meter, action);
}

STINTI_LOCAL void stinti_heap_counts_after_fork(void) {
    const stinti_heap_source *source = stinti_heap_counts.source;
    stinti_watermark_after_fork(&stinti_heap_counts.watermark);
    if (source && !source->failure) source->after_fork();
}

#endif

#endif
