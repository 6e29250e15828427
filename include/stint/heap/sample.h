/* Chooses the blocks to follow. */
#ifndef STINTI_HEAP_SAMPLE_H
#define STINTI_HEAP_SAMPLE_H

#include "followed.h"

/* One for each thread. */
typedef struct {
    int64_t distance; /* to the next point of the sample, in bytes */
    uint64_t random;
    uint32_t mean; /* that the distance was drawn with; STINTI_FOLLOW_NONE if none has been */
    uint32_t followed;
    int64_t last_cost; /* of the latest block that was timed */
} stinti_sampler;

static uint64_t stinti_sampling_seed;

/* How often a thread asks whether sampling is still off. */
enum { STINTI_BYTES_WHILE_OFF = 1 << 20 };

/* Odd, so that it does not keep step with a loop of two or four allocations. */
enum { STINTI_TIME_ONE_BLOCK_IN = 31 };

/* Until the options are known, every block is followed. */
STINTI_INLINE void stinti_draw_next_point(stinti_sampler *sampler) {
    stinti_heap_totals *totals = &stinti_log_totals()->heap;
    bool has_options = STINTI_LOAD(stinti_owners.are_logged);
    uint32_t mean = sampler->mean =
        has_options ? (uint32_t)STINTI_PEEK(stinti_the_weights->heap_sample) : (uint32_t)STINTI_FOLLOW_ALL;
    stinti_raise(&totals->mean, mean);
    if (mean == STINTI_FOLLOW_NONE) STINTI_POKE(totals->is_partial, true);
    sampler->distance = mean == STINTI_FOLLOW_NONE  ? (int64_t)STINTI_BYTES_WHILE_OFF
                        : mean == STINTI_FOLLOW_ALL ? 0
                                                    : stinti_draw_distance(&sampler->random, mean);
}

/* The first call comes before the second thread. */
STINTI_NEVER_INLINE void stinti_begin_sampler(stinti_sampler *sampler) {
    if (!stinti_blocks.pid) {
        stinti_blocks.pid = stinti_os_pid();
        stinti_blocks.start = stinti_os_now();
        stinti_blocks.arena = stinti_arena_on(&stinti_os_pages);
        stinti_sampling_seed =
            stinti_hash_word((uint64_t)stinti_blocks.pid << 40, (uint64_t)stinti_blocks.start);
    }
    uint64_t seed = STINTI_ADD(stinti_sampling_seed, 1);
    sampler->random = stinti_next_random(&seed);
    stinti_draw_next_point(sampler);
}

STINTI_HOT void stinti_follow_block(stinti_sampler *sampler, const void *address, size_t size,
                                    const void *caller) {
    if (sampler->mean == STINTI_FOLLOW_NONE) {
        stinti_begin_sampler(sampler);
        if (sampler->mean == STINTI_FOLLOW_NONE || (sampler->distance -= stinti_span_of(size)) >= 0) return;
    }
    int64_t began = ++sampler->followed % STINTI_TIME_ONE_BLOCK_IN ? 0 : stinti_os_now();
    stinti_followed_block block = {NULL, (uintptr_t)address, stinti_current_owner(caller),
                                   size, sampler->mean,      stinti_birth_now()};
    stinti_draw_next_point(sampler);
    if (!block.owner) {
        stinti_note_missed_block();
        return;
    }
    stinti_add_block(&block.owner->allocated, size, stinti_weigh_block(size, block.mean), 1);
    stinti_put_followed(block, &sampler->random);
    if (!began) return;
    /* The lesser of two, since the thread may have lost its processor. Its free takes a quarter as long. */
    int64_t cost = (stinti_os_now() - began) * 5 / 4;
    STINTI_ADD(block.owner->own_time, stinti_min(cost, sampler->last_cost) * STINTI_TIME_ONE_BLOCK_IN);
    sampler->last_cost = cost;
}

/* Forgets all blocks and owners, as a forked child must: what it inherits is its parent's to account for.
 * Only while no other thread allocates. The slices' bits are cleared as frees come upon them. */
STINTI_LOCAL void stinti_restart_sample(stinti_sampler *sampler, uint64_t seed) {
    memset(&stinti_blocks, 0, sizeof stinti_blocks);
    memset(&stinti_owners, 0, sizeof stinti_owners);
    stinti_owners.are_logged = true;
    memset(sampler, 0, sizeof *sampler);
    stinti_blocks.arena = stinti_arena_on(&stinti_os_pages);
    stinti_blocks.pid = stinti_os_pid();
    stinti_blocks.start = stinti_os_now();
    stinti_sampling_seed = seed;
    stinti_log_totals()->heap.start = stinti_blocks.start;
}

STINTI_LOCAL void stinti_give_block_to(stinti_followed_block *block, void *owner) {
    if (block->owner == &stinti_owners.early) block->owner = (stinti_owner *)owner;
}

/* Once there is a table of weights. Inside the allocator. */
STINTI_LOCAL void stinti_log_owners(stinti_sampler *sampler) {
    stinti_owner *first = stinti_owner_of(NULL, NULL);
    STINTI_STORE(stinti_owners.are_logged, true);
    if (first) {
        stinti_owners.early.stack = first->stack;
        *first = stinti_owners.early;
        stinti_each_followed(stinti_give_block_to, first);
    }
    stinti_begin_sampler(sampler);
    stinti_log_totals()->heap.start = stinti_blocks.start;
    stinti_log_totals()->heap.peak = STINTI_PEEK(stinti_owners.peak);
}

#endif
