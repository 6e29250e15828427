/* Makes sure that the process's calls really arrive, and reads the ledgers for the runtime. */
#ifndef STINTI_HEAP_SOURCE_H
#define STINTI_HEAP_SOURCE_H

#include "bypass.h"
#include "family.h"
#include "holdings.h"
#include "overhead.h"

/* The totals of the parent of a fork. */
static stinti_ledger stinti_inherited_totals;

/* Tries the symbols, and libc's own way to malloc, as if from inside the allocator: nothing is counted. */
STINTI_LOCAL bool stinti_calls_arrive(void) {
    char *(*volatile copy)(const char *) = stinti_libc_strdup;
    void *(*volatile resize)(void *, size_t) = stinti_realloc;
    void (*volatile release)(void *) = stinti_free;
    uint32_t before = *(volatile uint32_t *)&stinti_user.nested_calls;
    void *block = copy(""), *resized = block ? resize(block, 2) : NULL;
    release(resized ? resized : block);
    return *(volatile uint32_t *)&stinti_user.nested_calls - before >= 3;
}

STINTI_LOCAL void stinti_add_usable_size(const stinti_followed_block *block, void *sum) {
    *(int64_t *)sum += stinti_usable_size((void *)block->address, 0);
}

/* Until its constructor has run, tcmalloc says that each block has no room. All
 * blocks so far have been followed, so they can be measured again. */
STINTI_LOCAL void stinti_recount_early_blocks(void) {
    stinti_ledger *common = &stinti_ledgers.common;
    int64_t live = 0;
    if (!stinti_allocation.has_denied_room) return;
    stinti_each_followed(stinti_add_usable_size, &live);
    STINTI_ADD(common->slop, live - STINTI_EXCHANGE(stinti_ledgers.live, live));
    stinti_raise(&common->peak, live);
}

STINTI_LOCAL int64_t stinti_heap_sample_option(void) {
    return stinti_runtime()->option(STINTI_OPTION_HEAP_SAMPLE);
}

STINTI_LOCAL const char *stinti_heap_obstacle(void) {
    if (!stinti_has_allocator() || stinti_allocation.obstacle) return stinti_allocation.obstacle;
    int saved = errno;
    stinti_enter_allocator();
    bool calls_arrive = stinti_calls_arrive();
    if (calls_arrive) {
        stinti_find_allocator_controls();
        stinti_find_shortcuts();
        stinti_probe_counting();
        stinti_recount_early_blocks();
        STINTI_STORE(stinti_sampling.wanted_mean, &stinti_heap_sample_option);
        stinti_begin_sampler(&stinti_user.sampler);
        STINTI_STORE(stinti_ledgers.has_key, !pthread_key_create(&stinti_ledgers.key, stinti_return_ledger));
    }
    stinti_leave_allocator();
    if (calls_arrive) stinti_allocation.obstacle = stinti_look_for_bypass(false);
    errno = saved;
    if (!calls_arrive)
        stinti_allocation.obstacle = "calls of malloc do not reach <stint/heap.h>: it is in a plugin, or "
                                     "valgrind or another malloc comes first";
    return stinti_allocation.obstacle;
}

STINTI_LOCAL int64_t stinti_thread_allocated(void) {
    return stinti_user.allocated + (stinti_user.ledger ? STINTI_PEEK(stinti_user.ledger->allocated) : 0);
}

STINTI_LOCAL int64_t stinti_thread_allocations(void) {
    return stinti_user.allocations + (stinti_user.ledger ? STINTI_PEEK(stinti_user.ledger->allocations) : 0);
}

STINTI_LOCAL stinti_ledger stinti_sum_of_ledgers(void) {
    stinti_ledger sum = STINTI_ZERO;
    STINTI_EACH_LEDGER (ledger) {
        sum.allocated += STINTI_PEEK(ledger->allocated);
        sum.allocations += STINTI_PEEK(ledger->allocations);
        sum.slop += STINTI_PEEK(ledger->slop);
        if (STINTI_PEEK(ledger->peak) <= sum.peak) continue;
        sum.peak = STINTI_PEEK(ledger->peak);
        sum.peak_place = STINTI_LOAD(ledger->peak_place);
    }
    return sum;
}

STINTI_LOCAL stint_place stinti_describe_ledgers(stinti_heap *heap, bool thorough) {
    heap->live = stinti_live_now();
    stinti_ledger sum = stinti_sum_of_ledgers();
    int64_t most_busy = STINTI_LOAD(stinti_ledgers.most_busy);
    heap->allocated = sum.allocated - stinti_inherited_totals.allocated;
    heap->allocations = sum.allocations - stinti_inherited_totals.allocations;
    heap->slop = sum.slop - stinti_inherited_totals.slop;
    heap->peak_live = stinti_max(sum.peak, heap->live);
    /* As much again may be on its way from a ledger to the shared number. */
    heap->peak_tolerance = most_busy > 1 ? most_busy * 2 * STINTI_MOST_HELD_BACK : 0;
    if (thorough && !stinti_user.is_inside) stinti_ask_allocator(heap);
    return sum.peak_place;
}

/* The child has its parent's live blocks, but none of its calls or peaks. */
STINTI_LOCAL void stinti_ledgers_after_fork(void) {
    stinti_inherited_totals = stinti_sum_of_ledgers();
    STINTI_EACH_LEDGER (ledger) {
        stinti_publish_ledger(ledger, 0);
        ledger->is_taken = ledger == stinti_user.ledger;
        stinti_watermark_after_fork(&ledger->watermark);
        ledger->mark = ledger->own_mark = ledger->peak = 0;
        ledger->peak_place = NULL;
    }
    stinti_restart_sample(&stinti_user.sampler,
                          stinti_hash_word(stinti_sampling.seed, (uint64_t)stinti_os_pid()));
    stinti_owners.peak = stinti_ledgers.common.peak = stinti_ledgers.live;
    stinti_ledgers.busy = stinti_ledgers.most_busy = stinti_user.is_busy;
    stinti_ledgers.latest_busy = stinti_user.ledger;
}

#endif
