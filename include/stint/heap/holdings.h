/* Asks the allocator how much memory it has from the system. That takes its locks, and can be slow. */
#ifndef STINTI_HEAP_HOLDINGS_H
#define STINTI_HEAP_HOLDINGS_H

#include "../profile/run.h"
#include "allocator.h"

/* jemalloc's mallctl, if that is the allocator. */
static int (*stinti_jemalloc_control)(const char *name, void *old, size_t *old_size, void *value,
                                      size_t size);

STINTI_INLINE bool stinti_allocator_is_libc(void) {
    return stinti_allocation.next.allocate == stinti_inner_malloc;
}

STINTI_LOCAL void stinti_find_allocator_controls(void) {
    if (stinti_allocator_is_libc() || stinti_find_next("mallctl", (void *)&stinti_jemalloc_control)) return;
    /* The first call takes the message, and the second frees it. */
    stinti_libc_dlerror();
    stinti_libc_dlerror();
}

STINTI_LOCAL void stinti_ask_jemalloc(stinti_heap *heap) {
    uint64_t epoch = 1;
    size_t resident, size = sizeof resident;
    if (stinti_jemalloc_control("epoch", NULL, NULL, &epoch, sizeof epoch) ||
        stinti_jemalloc_control("stats.resident", &resident, &size, NULL, 0))
        return;
    heap->resident = (int64_t)resident;
    heap->held = stinti_max(heap->resident, heap->live);
    heap->held_is_estimate = true;
}

#ifdef __GLIBC__

/* How much of the main heap is not in RAM: never touched, or given back by malloc_trim. */
STINTI_LOCAL int64_t stinti_absent_from_main_heap(void) {
    unsigned char pages[1024];
    uintptr_t page = (uintptr_t)stinti_libc_getpagesize(), end = (uintptr_t)stinti_libc_sbrk(0) / page;
    int64_t absent = 0;
    for (uintptr_t at = (uintptr_t)stinti_allocation.first_break / page + 1; at < end; at += sizeof pages) {
        size_t count = end - at < sizeof pages ? end - at : sizeof pages;
        if (stinti_libc_mincore((void *)(at * page), count * page, pages)) break;
        for (size_t i = 0; i < count; i++) absent += !(pages[i] & 1);
    }
    return absent * (int64_t)page;
}

STINTI_LOCAL void stinti_ask_glibc(stinti_heap *heap) {
    if (!stinti_libc_mallinfo2) return;
    stinti_mallinfo info = stinti_libc_mallinfo2();
    int64_t absent = stinti_absent_from_main_heap();
    heap->held = (int64_t)(info.arena + info.mapped);
    heap->resident = stinti_max(heap->held - absent, 0);
    /* glibc still counts the pages that it has trimmed. Untouched pages of live blocks look the same. */
    heap->held_is_estimate = absent > STINTI_MIB;
    if (heap->held_is_estimate) heap->held = stinti_max(heap->resident, heap->live);
}

#endif

STINTI_LOCAL void stinti_ask_allocator(stinti_heap *heap) {
    int saved = errno;
    if (stinti_jemalloc_control) stinti_ask_jemalloc(heap);
#ifdef __GLIBC__
    if (stinti_allocator_is_libc()) stinti_ask_glibc(heap);
#endif
    errno = saved;
}

#endif
