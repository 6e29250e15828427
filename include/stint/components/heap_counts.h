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
    const stinti_heap_source *source; /* one that works */
    char obstacle[160];               /* of the first that did not: a copy, as its plugin may be unloaded */
    stinti_watermark watermark;
} stinti_heap_counts STINTI_UNUSED;

/* Called by constructors, which the loader runs one at a time. */
STINTI_LOCAL void stinti_count_heap(const stinti_heap_source *source) {
    if (STINTI_LOAD(stinti_heap_counts.source)) return;
    const char *obstacle = source->obstacle();
    char *copy = stinti_heap_counts.obstacle;
    if (!obstacle) STINTI_STORE(stinti_heap_counts.source, source);
    if (!obstacle || *copy) return;
    strncpy(copy + 1, obstacle + 1, sizeof stinti_heap_counts.obstacle - 2);
    STINTI_STORE(*copy, *obstacle);
}

STINTI_INLINE const char *stinti_why_heap_is_uncounted(void) {
    return STINTI_LOAD(*stinti_heap_counts.obstacle) ? stinti_heap_counts.obstacle : NULL;
}

STINTI_NEVER_INLINE const stinti_heap_source *stinti_working_heap_source(void) {
    const stinti_heap_source *source = STINTI_LOAD(stinti_heap_counts.source);
    const char *why = stinti_why_heap_is_uncounted();
    if (!source) stinti_unavailable(why ? why : "include <stint/heap.h> in one file of the program", 0);
    return source;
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
    if (source) source->after_fork();
}

#endif

#endif
