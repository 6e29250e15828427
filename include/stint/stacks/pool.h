/* Records and stacks that threads borrow, without a lock or malloc. None is ever freed. */
#ifndef STINTI_STACKS_POOL_H
#define STINTI_STACKS_POOL_H

#include "../base/arena.h"
#include "../os/os.h"
#include "../os/stack.h"

/* The first member of a record. */
typedef struct stinti_pooled {
    struct stinti_pooled *next;
    int user; /* 0 while it is free */
} stinti_pooled;

static stinti_arena stinti_pool_arena = {&stinti_os_pages, NULL, NULL, false};

/* A record as its last user left it, or a zeroed one; NULL without memory. */
STINTI_LOCAL void *stinti_borrow(stinti_pooled **pool, size_t size, int user) {
    stinti_pooled *record;
    for (record = STINTI_LOAD(*pool); record; record = record->next) {
        int nobody = 0;
        if (!STINTI_PEEK(record->user) && STINTI_SWAP_IF(record->user, nobody, user)) return record;
    }
    if (!(record = (stinti_pooled *)stinti_allocate(&stinti_pool_arena, size))) return NULL;
    record->user = user;
    record->next = STINTI_LOAD(*pool);
    while (!STINTI_SWAP_IF(*pool, record->next, record)) continue;
    return record;
}

STINTI_INLINE void stinti_hand_back(stinti_pooled *record) { STINTI_STORE(record->user, 0); }

/* Sees to it that `*stack` has STINTI_OS_STACK_SIZE bytes. Only those that are used become resident. */
STINTI_LOCAL bool stinti_provide_stack(char **stack) {
    char *memory = *stack ? NULL : (char *)stinti_os_map(STINTI_STACK_GUARD + STINTI_OS_STACK_SIZE);
    if (memory) {
        stinti_os_forbid(memory, STINTI_STACK_GUARD);
        *stack = memory + STINTI_STACK_GUARD;
    }
    return *stack != NULL;
}

#endif
