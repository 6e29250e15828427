/* Keeps the runtime from using a plugin's code or thread-local storage after the plugin is unloaded. */
#ifndef STINTI_RUNTIME_MEMBERSHIP_H
#define STINTI_RUNTIME_MEMBERSHIP_H

#include "../core/paths.h"
#include "../core/services.h"
#include "../os/lock.h"

/* It outlives its module. NULL stands for the module that owns the runtime, which is never unloaded. */
typedef struct stinti_membership {
    struct stinti_membership *older;
    uint32_t files;
    uint32_t visitors; /* plus STINTI_GONE */
} stinti_membership;

enum { STINTI_GONE = 1 << 30 };

/* For a module that got no record of its own: nothing of it is ever used. */
static stinti_membership stinti_never_visited STINTI_UNUSED = {NULL, STINTI_GONE, STINTI_GONE};
static stinti_membership *stinti_newest_membership STINTI_UNUSED;

STINTI_INLINE void stinti_end_visit(stinti_membership *membership) {
    if (membership) STINTI_ADD(membership->visitors, (uint32_t)-1);
}

STINTI_INLINE bool stinti_begin_visit(stinti_membership *membership) {
    if (!membership || !(STINTI_ADD(membership->visitors, 1) & STINTI_GONE)) return true;
    stinti_end_visit(membership);
    return false;
}

STINTI_LOCAL stinti_membership *stinti_new_membership(void) {
    stinti_membership *membership = STINTI_NEW(&stinti_lasting, stinti_membership, 1);
    if (!membership) return &stinti_never_visited;
    membership->older = STINTI_LOAD(stinti_newest_membership);
    while (!STINTI_SWAP_IF(stinti_newest_membership, membership->older, membership)) continue;
    return membership;
}

/* The visitors were other threads. */
STINTI_LOCAL void stinti_memberships_after_fork(void) {
    for (stinti_membership *membership = stinti_newest_membership; membership; membership = membership->older)
        membership->visitors &= STINTI_GONE;
}

/* Visits are short. One that does not end is waiting for the caller. */
STINTI_LOCAL void stinti_end_membership(stinti_membership *membership) {
    __atomic_fetch_or(&membership->visitors, STINTI_GONE, __ATOMIC_ACQ_REL);
    for (int waited = 0; STINTI_LOAD(membership->visitors) != STINTI_GONE && waited < 2000; waited++)
        stinti_pause(1000000);
}

#endif
