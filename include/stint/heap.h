/* Counts the process's use of malloc and new. Include it in one file of the program:
 *
 *     #include <stint/heap.h>
 *
 *     STINT_BUNDLE(memory, heap_allocated, heap_allocations, heap_live);
 *
 * It defines the malloc family, and hands each call on to the allocator that the process would have used.
 * Where it cannot see those calls, the heap components are unavailable and the report says why.
 *
 * SPDX-License-Identifier: MIT */
#ifndef STINTI_HEAP_H
#define STINTI_HEAP_H

#include "stint.h"

#ifndef STINTI_DISABLED

#include "base/shield.h"

#include "components/heap_source.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(hwaddress_sanitizer) || \
    __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define STINTI_HEAP_OBSTACLE STINTI_HEAP_IS_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_HWADDRESS__) || defined(__SANITIZE_THREAD__)
#define STINTI_HEAP_OBSTACLE STINTI_HEAP_IS_SANITIZED
#elif !defined(STINTI_HEAP_OBSTACLE) && !defined(STINTI_CAN_COUNT_HEAP)
#define STINTI_HEAP_OBSTACLE "<stint/heap.h> works only on Linux"
#endif

#ifdef STINTI_HEAP_OBSTACLE

STINTI_LOCAL const char *stinti_heap_obstacle(void) { return STINTI_HEAP_OBSTACLE; }

__attribute__((constructor(101))) STINTI_LOCAL void stinti_offer_heap(void) {
    static const stinti_heap_source source = {stinti_heap_obstacle, NULL, NULL, NULL, NULL, NULL};
    stinti_runtime()->count_heap(&source);
}

#else

#include "heap/operators.h"
#include "heap/source.h"

__attribute__((constructor(101))) STINTI_LOCAL void stinti_offer_heap(void) {
    stinti_runtime()->count_heap(stinti_linked_heap_source());
}

#endif

#include "base/shield.h"

#endif

#endif
