/* What <stint/heap.h> hands to the runtime. */
#ifndef STINTI_COMPONENTS_HEAP_SOURCE_H
#define STINTI_COMPONENTS_HEAP_SOURCE_H

#include "../core/tree.h"
#include "../profile/run.h"

/* All but a `thorough` description must be safe in a signal handler. */
typedef struct stinti_heap_source {
    const char *failure; /* why nothing can be counted, in which case no function is called; or NULL */
    int64_t (*thread_allocated)(void);
    int64_t (*thread_allocations)(void);
    /* Gives the live bytes now, and their highest since the last reset. `mark` may be NULL. */
    int64_t (*live)(bool then_reset, int64_t *mark);
    /* Fills in all but `counted` and `peak_region`, and gives the place of the peak. */
    stint_place (*describe)(stinti_heap *heap, bool thorough);
    void (*after_fork)(void);
} stinti_heap_source;

#endif
