/* What <stint/heap.h> hands to the runtime. */
#ifndef STINTI_COMPONENTS_HEAP_SOURCE_H
#define STINTI_COMPONENTS_HEAP_SOURCE_H

#include "../core/module.h"
#include "../profile/run.h"

#define STINTI_HEAP_IS_SANITIZED "a sanitizer has replaced malloc"

/* All but `obstacle` and a `thorough` description must be safe in a signal handler. */
typedef struct stinti_heap_source {
    /* Says why nothing can be counted, in which case no other function is called; or gives NULL. */
    const char *(*obstacle)(void);
    int64_t (*thread_allocated)(void);
    int64_t (*thread_allocations)(void);
    /* Gives the live bytes now, and their highest since the last reset. `mark` may be NULL. */
    int64_t (*live)(bool then_reset, int64_t *mark);
    /* Fills in the counts and, if `thorough`, what the allocator says of itself. Gives the peak's place. */
    stint_place (*describe)(stinti_heap *heap, bool thorough);
    void (*after_fork)(void);
} stinti_heap_source;

#if defined(__linux__) && !defined(__ANDROID__) && !defined(STINTI_DISABLED)
#define STINTI_CAN_COUNT_HEAP
#define stinti_heap_aside STINTI_VERSIONED(stinti_heap_aside)
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, visibility("default"))) void
    stinti_heap_aside(int change);
#endif

/* Brackets, with 1 and then -1, a call of stint's into libc whose allocations are not the program's. This is
 * a symbol of <stint/heap.h>, because the runtime starts before that can hand it anything. */
STINTI_INLINE void stinti_set_heap_aside(int change STINTI_UNUSED) {
#ifdef STINTI_CAN_COUNT_HEAP
    void (*volatile aside)(int) = stinti_heap_aside;
    if (aside) aside(change);
#endif
}

#endif
