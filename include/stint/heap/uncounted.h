/* Tells the runtime why the heap's components are unavailable. */
#ifndef STINTI_HEAP_UNCOUNTED_H
#define STINTI_HEAP_UNCOUNTED_H

#include "../components/table.h"
#include "../core/module.h"
#include "obstacles.h"

STINTI_LOCAL void stinti_explain_uncounted_heap(const char *obstacle) {
    for (uint32_t entry = STINTI_ENTRY_heap_allocated; entry <= STINTI_ENTRY_heap_live; entry++)
        stinti_runtime()->supply(entry, NULL, obstacle);
}

#endif
