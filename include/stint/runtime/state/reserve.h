/* Address space that is set aside as the tree grows, and touched only if the last report finds no other. */
#ifndef STINTI_RUNTIME_STATE_RESERVE_H
#define STINTI_RUNTIME_STATE_RESERVE_H

#include "../../core/paths.h"

enum { STINTI_RESERVE_PER_PATH = 1024, STINTI_SMALLEST_RESERVE = 1 << 20, STINTI_LARGEST_RESERVE = 1 << 28 };

static struct {
    char *spare;  /* its size is in its first word */
    size_t size;  /* of the latest */
    char *in_use; /* taken from `spare` for good */
    size_t used;
} stinti_reserve STINTI_UNUSED;

STINTI_LOCAL size_t stinti_size_of_reserve(const char *reserve) {
    return *(const size_t *)(const void *)reserve;
}

/* Whether a report of one more path is still provided for. */
STINTI_NEVER_INLINE bool stinti_keep_reserve(void) {
    size_t size = STINTI_LOAD(stinti_reserve.size);
    if ((size_t)stinti_path_count() * STINTI_RESERVE_PER_PATH < size / 4 * 3 ||
        size == STINTI_LARGEST_RESERVE)
        return true;
    size = size ? size * 2 : (size_t)STINTI_SMALLEST_RESERVE;
    char *larger = (char *)stinti_os_map(size);
    if (!larger) return false;
    memcpy(larger, &size, sizeof size);
    STINTI_STORE(stinti_reserve.size, size);
    char *smaller = STINTI_EXCHANGE(stinti_reserve.spare, larger);
    if (smaller) stinti_os_unmap(smaller, stinti_size_of_reserve(smaller));
    return true;
}

STINTI_LOCAL void *stinti_map_or_use_reserve(size_t size) {
    void *memory = stinti_os_map(size);
    if (memory) return memory;
    char *reserve = STINTI_EXCHANGE(stinti_reserve.spare, (char *)NULL), *none = NULL;
    if (reserve) STINTI_SWAP_IF(stinti_reserve.in_use, none, reserve);
    if (!(reserve = STINTI_LOAD(stinti_reserve.in_use))) return NULL;
    size = (size + 15) & ~(size_t)15;
    size_t used = STINTI_LOAD(stinti_reserve.used);
    do
        if (16 + used + size > stinti_size_of_reserve(reserve)) return NULL;
    while (!STINTI_SWAP_IF(stinti_reserve.used, used, used + size));
    return reserve + 16 + used;
}

STINTI_LOCAL void stinti_unmap_unless_reserve(void *memory, size_t size) {
    char *reserve = STINTI_LOAD(stinti_reserve.in_use);
    if (!reserve || (uintptr_t)memory - (uintptr_t)reserve >= stinti_size_of_reserve(reserve))
        stinti_os_unmap(memory, size);
}

static const stinti_pages stinti_last_pages STINTI_UNUSED = {stinti_map_or_use_reserve,
                                                             stinti_unmap_unless_reserve};

#endif
