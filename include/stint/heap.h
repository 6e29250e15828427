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

/* The program's choice of warnings is for its own code. */
#if defined(__INCLUDE_LEVEL__) && __INCLUDE_LEVEL__ && !defined(STINTI_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include "stint.h"

#ifndef STINTI_DISABLED

#include "base/shield.h"

#include "heap/uncounted.h"

#ifdef STINTI_HEAP_OBSTACLE

__attribute__((constructor(101))) STINTI_LOCAL void stinti_offer_heap(void) {
    stinti_explain_uncounted_heap(STINTI_HEAP_OBSTACLE);
}

#else

#include "heap/feature.h"

__attribute__((constructor(101))) STINTI_LOCAL void stinti_offer_heap(void) { stinti_add_linked_heap(); }

#endif

#include "base/shield.h"

#endif

#endif
