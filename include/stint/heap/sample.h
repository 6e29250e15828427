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

static struct {
    /* Gives the `heap_sample` option. Until there is one, every block is followed. */
    int64_t (*wanted_mean)(void);
    uint64_t seed;
    uint32_t largest_mean; /* that a thread has used */
    bool has_gaps;         /* it has been off for a time */
} stinti_sampling;

/* How often a thread asks whether sampling is still off. */
enum { STINTI_BYTES_WHILE_OFF = 1 << 20 };

/* Odd, so that it does not keep step with a loop of two or four allocations. */
enum { STINTI_TIME_ONE_BLOCK_IN = 31 };

STINTI_INLINE uint32_t stinti_wanted_mean(void) {
    int64_t (*wanted)(void) = STINTI_LOAD(stinti_sampling.wanted_mean);
    return wanted ? (uint32_t)stinti_min(wanted(), UINT32_MAX) : (uint32_t)STINTI_FOLLOW_ALL;
}

STINTI_INLINE void stinti_draw_next_point(stinti_sampler *sampler) {
    uint32_t mean = sampler->mean = stinti_wanted_mean();
    if (mean > STINTI_PEEK(stinti_sampling.largest_mean)) STINTI_POKE(stinti_sampling.largest_mean, mean);
    if (mean == STINTI_FOLLOW_NONE) STINTI_POKE(stinti_sampling.has_gaps, true);
    sampler->distance = mean == STINTI_FOLLOW_NONE  ? (int64_t)STINTI_BYTES_WHILE_OFF
                        : mean == STINTI_FOLLOW_ALL ? 0
                                                    : stinti_draw_distance(&sampler->random, mean);
}

/* The first call comes before the second thread. */
STINTI_NEVER_INLINE void stinti_begin_sampler(stinti_sampler *sampler) {
    if (!stinti_blocks.pid) {
        stinti_blocks.pid = stinti_os_pid();
        stinti_blocks.start = stinti_os_now();
        stinti_sampling.seed =
            stinti_hash_word((uint64_t)stinti_blocks.pid << 40, (uint64_t)stinti_blocks.start);
    }
    uint64_t seed = STINTI_ADD(stinti_sampling.seed, 1);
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
        STINTI_ADD(stinti_blocks.missed, 1);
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

/* For each new block, before the live size rises, so that it is part of the peak that it makes. */
STINTI_ALWAYS_INLINE void stinti_offer_block(stinti_sampler *sampler, const void *block, size_t size,
                                             const void *caller) {
    if (STINTI_UNLIKELY((sampler->distance -= stinti_span_of(size)) < 0))
        stinti_follow_block(sampler, block, size, caller);
}

/* Forgets all blocks and owners, as a forked child must: what it inherits is its parent's to account for.
 * Only while no other thread allocates. The slices' bits are cleared as frees come upon them. */
STINTI_LOCAL void stinti_restart_sample(stinti_sampler *sampler, uint64_t seed) {
    memset(&stinti_blocks, 0, sizeof stinti_blocks);
    memset(&stinti_owners, 0, sizeof stinti_owners);
    memset(sampler, 0, sizeof *sampler);
    stinti_owners.arena = stinti_arena_on(&stinti_os_pages);
    stinti_blocks.pid = stinti_os_pid();
    stinti_blocks.start = stinti_os_now();
    stinti_sampling.seed = seed;
    stinti_sampling.largest_mean = 0;
    stinti_sampling.has_gaps = false;
}

/* What a reader must say about the owners' estimates. */
typedef struct {
    int64_t mean; /* the largest used: they are exact if it is STINTI_FOLLOW_ALL and none is thinned */
    int64_t thinned_mean; /* the largest for live blocks, if the table has been full; or 0 */
    int64_t followed;     /* blocks in the table */
    int64_t start;        /* of the sample, by stinti_os_now */
    bool is_partial;      /* sampling was off for a time, or a change was missed */
} stinti_sample_state;

STINTI_LOCAL stinti_sample_state stinti_describe_sample(void) {
    stinti_sample_state state = {STINTI_PEEK(stinti_sampling.largest_mean), 0, 0, stinti_blocks.start,
                                 STINTI_PEEK(stinti_sampling.has_gaps) || STINTI_PEEK(stinti_blocks.missed)};
    for (size_t i = 0; i < STINTI_SHARDS; i++) {
        state.thinned_mean = stinti_max(state.thinned_mean, STINTI_PEEK(stinti_blocks.shards[i].least_mean));
        state.followed += (int64_t)STINTI_PEEK(stinti_blocks.shards[i].count);
    }
    return state;
}

#endif
