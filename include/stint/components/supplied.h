/* What a component reads until the opt-in header that measures it has supplied its code. */
#ifndef STINTI_COMPONENTS_SUPPLIED_H
#define STINTI_COMPONENTS_SUPPLIED_H

#include "sources.h"

STINTI_LOCAL int64_t stinti_read_heap_live(stinti_sources *sources STINTI_UNUSED) {
    return stinti_unavailable("include <stint/heap.h> in one file of the program", 0);
}

#define stinti_read_heap_allocated stinti_read_heap_live
#define stinti_read_heap_allocations stinti_read_heap_live

#endif
