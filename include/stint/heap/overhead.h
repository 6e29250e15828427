/* Measures what counting a block costs. */
#ifndef STINTI_HEAP_OVERHEAD_H
#define STINTI_HEAP_OVERHEAD_H

#include "family.h"

enum { STINTI_PROBED_BLOCKS = 256, STINTI_HEAP_PROBE_ROUNDS = 4 };

static int64_t stinti_counting_cost; /* of that many blocks, from malloc to free */

STINTI_HOT void stinti_probe_allocator(void) { __asm__ volatile("" : : : "memory"); }

/* What malloc and free do around the allocator, on a ledger that nobody reads. */
STINTI_HOT void stinti_probe_block(stinti_ledger *ledger, void *block, bool is_freed) {
    void (*volatile allocator)(void) = stinti_probe_allocator;
    if (stinti_is_spare(block)) return;
    if (is_freed) stinti_lower_live(ledger, stinti_usable_size(block, 0));
    allocator();
    if (!is_freed) stinti_enter_block(ledger, 1, stinti_usable_size(block, 1), 0);
}

/* The quickest round. Without a ledger, it is the calls that the program would have made anyway. */
STINTI_HOT int64_t stinti_time_blocks(stinti_ledger *ledger, void *block) {
    void (*volatile allocator)(void) = stinti_probe_allocator;
    int64_t least = INT64_MAX;
    for (int round = 0; round < STINTI_HEAP_PROBE_ROUNDS; round++) {
        int64_t before = stinti_os_now();
        for (int i = 0; ledger && i < STINTI_PROBED_BLOCKS; i++) {
            stinti_probe_block(ledger, block, false);
            stinti_probe_block(ledger, block, true);
        }
        for (int i = 0; !ledger && i < 2 * STINTI_PROBED_BLOCKS; i++) allocator();
        least = stinti_min(least, stinti_os_now() - before);
    }
    return least;
}

/* It takes some ten microseconds. */
STINTI_LOCAL void stinti_probe_counting(void) {
    stinti_ledger ledger = STINTI_ZERO;
    int saved = errno;
    stinti_enter_allocator();
    void *block = stinti_allocation.next.allocate(1);
    ledger.is_active = true;
    ledger.mark = INT64_MAX;
    if (block)
        stinti_counting_cost =
            stinti_max(stinti_time_blocks(&ledger, block) - stinti_time_blocks(NULL, NULL), 0);
    stinti_allocation.next.release(block);
    stinti_leave_allocator();
    errno = saved;
}

STINTI_INLINE int64_t stinti_cost_of_counting(int64_t blocks) {
    return stinti_round((double)blocks * (double)stinti_counting_cost / (double)STINTI_PROBED_BLOCKS);
}

#endif
