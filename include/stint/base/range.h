/* A stretch of addresses. */
#ifndef STINTI_BASE_RANGE_H
#define STINTI_BASE_RANGE_H

#include "compiler.h"

typedef struct {
    uintptr_t start, size;
} stinti_range;

STINTI_ALWAYS_INLINE bool stinti_range_has(stinti_range range, uintptr_t address) {
    return address - range.start < range.size;
}

#endif
