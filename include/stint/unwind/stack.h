/* Learns how much of a thread's own stack can be read directly. pthread_getattr_np would say, but it locks
 * and allocates. The top is known: the kernel puts the auxiliary vector's data above the first thread's
 * stack, and glibc and musl put a thread's descriptor above its own. Below the top, the stack goes on as far
 * as every page is readable, because a guard page ends it. */
#ifndef STINTI_UNWIND_STACK_H
#define STINTI_UNWIND_STACK_H

#include "../modules/memory.h"

/* Starts as zeros, and belongs to one thread. A signal handler may use it while it is in use. */
typedef struct {
    uintptr_t top;
    uintptr_t depth; /* this much below the top is known to be the stack */
    uintptr_t floor; /* this and all below it is known not to be */
} stinti_stack_bounds;

enum { STINTI_AT_RANDOM = 25, STINTI_PROBES_AT_ONCE = 64, STINTI_DEEPEST_STACK = 1 << 30 };

STINTI_LOCAL uintptr_t stinti_find_stack_top(void) {
    if (STINTI_SYSCALL(SYS_gettid, 0) != stinti_os_pid()) return (uintptr_t)pthread_self();
    return stinti_libc_getauxval(STINTI_AT_RANDOM);
}

/* Probes from the known part towards `sp`, some pages at a time so that no single unwinding takes long. */
STINTI_NEVER_INLINE void stinti_extend_bounds(stinti_stack_bounds *bounds, stinti_memory_reader *memory,
                                              uintptr_t sp) {
    if (!STINTI_LOAD(bounds->top)) STINTI_STORE(bounds->top, stinti_find_stack_top());
    uintptr_t top = bounds->top, low = top - STINTI_LOAD(bounds->depth);
    if (top - sp > STINTI_DEEPEST_STACK) return;
    for (int i = 0; i < STINTI_PROBES_AT_ONCE && sp < low && sp > STINTI_LOAD(bounds->floor); i++) {
        char byte;
        uintptr_t page = (low - 1) & ~(uintptr_t)(STINTI_SMALLEST_PAGE - 1);
        if (stinti_memory_copy(memory, page, &byte, 1)) {
            STINTI_STORE(bounds->depth, top - page);
            low = page;
        } else {
            STINTI_STORE(bounds->floor, low - 1);
        }
    }
}

/* The addresses from which a word can be loaded. `bounds` may be NULL. */
STINTI_ALWAYS_INLINE stinti_range stinti_own_stack(stinti_stack_bounds *bounds, stinti_memory_reader *memory,
                                                   uintptr_t sp) {
    stinti_range stack = {0, 0};
    if (!bounds) return stack;
    if (STINTI_UNLIKELY(STINTI_LOAD(bounds->top) - sp > STINTI_LOAD(bounds->depth)))
        stinti_extend_bounds(bounds, memory, sp);
    /* What lies at the top is longer than a word. */
    stack.size = STINTI_LOAD(bounds->depth);
    stack.start = STINTI_LOAD(bounds->top) - stack.size;
    return stack;
}

#endif
