/* The table of followed blocks.
 *
 * Addresses are cut into slices, and a bit for each slice says whether a followed block may begin in it. That
 * bit is all that most calls of free look at. The blocks of a slice share a chain in one of the shards.
 *
 * A shard's lock is held only inside the allocator, where a signal handler's calls are not counted, so no
 * thread waits for itself. A forked child starts with an empty table. */
#ifndef STINTI_HEAP_FOLLOWED_H
#define STINTI_HEAP_FOLLOWED_H

#include "../os/lock.h"
#include "owners.h"

enum {
    STINTI_MOST_FOLLOWED = 1 << 22,
    STINTI_SHARDS = 64,
    STINTI_SLICE_SIZE = 256,
    STINTI_SLICES = 1 << 24, /* addresses 4 GiB apart share one */
    STINTI_SLAB_BLOCKS = 32
};

typedef struct stinti_followed_block {
    struct stinti_followed_block *next;
    uintptr_t address;
    stinti_owner *owner;
    size_t size;    /* as requested */
    uint32_t mean;  /* at which it is in the sample */
    uint32_t birth; /* see stinti_birth_now */
} stinti_followed_block;

typedef struct __attribute__((aligned(STINTI_CACHE_SPAN))) {
    bool is_locked, is_stranded;
    uint32_t least_mean; /* above 0 once it has been thinned */
    size_t count, chain_count;
    stinti_followed_block **chains, *vacant;
} stinti_shard;

static struct {
    stinti_shard shards[STINTI_SHARDS];
    size_t limit; /* 0 for STINTI_MOST_FOLLOWED */
    int64_t pid, start;
    stinti_arena arena;
} stinti_blocks;

/* A change was left out, for want of memory or of a lock. */
STINTI_INLINE void stinti_note_missed_block(void) { STINTI_POKE(stinti_log_totals()->heap.is_partial, true); }

static uint8_t stinti_slice_bits[STINTI_SLICES / 8];

STINTI_ALWAYS_INLINE uint32_t stinti_slice_of(uintptr_t address) {
    return (uint32_t)(address / STINTI_SLICE_SIZE % STINTI_SLICES);
}

STINTI_ALWAYS_INLINE bool stinti_may_be_followed(const void *block) {
    uint32_t slice = stinti_slice_of((uintptr_t)block);
    return (uint32_t)STINTI_PEEK(stinti_slice_bits[slice / 8]) >> slice % 8 & 1;
}

/* With the lock, which covers the whole byte. */
STINTI_ALWAYS_INLINE void stinti_mark_slice(uint32_t slice, bool is_used) {
    uint8_t *byte = &stinti_slice_bits[slice / 8];
    STINTI_POKE(*byte, (uint8_t)((STINTI_PEEK(*byte) & ~(1u << slice % 8)) | (unsigned)is_used << slice % 8));
}

/* Neighbours share a cache line. */
STINTI_ALWAYS_INLINE stinti_followed_block **stinti_chain_of(const stinti_shard *shard, uint32_t slice) {
    return &shard->chains[(stinti_hash_word(slice / 8, 1) * 8 + slice % 8) & (shard->chain_count - 1)];
}

/* The holder may never go on: a signal handler has jumped away from it, or a fork has left it behind. */
STINTI_NEVER_INLINE bool stinti_wait_for_shard(stinti_shard *shard) {
    enum { SPINS = 200, PAUSES = 20000, PAUSE = 50000 };
    for (int tries = 0; tries < SPINS + PAUSES; tries++) {
        if (!STINTI_PEEK(shard->is_locked) && !STINTI_TEST_AND_SET(shard->is_locked)) {
            STINTI_POKE(shard->is_stranded, false);
            return true;
        }
        if (tries < SPINS) continue;
        if (STINTI_PEEK(shard->is_stranded) || stinti_os_pid() != STINTI_PEEK(stinti_blocks.pid)) break;
        stinti_pause(PAUSE);
    }
    STINTI_POKE(shard->is_stranded, true);
    stinti_note_missed_block();
    return false;
}

STINTI_INLINE stinti_shard *stinti_lock_shard(uintptr_t address) {
    uint64_t hash = stinti_hash_word(stinti_slice_of(address) / 8, 0);
    stinti_shard *shard = &stinti_blocks.shards[(hash >> 32) * STINTI_SHARDS >> 32];
    return !STINTI_TEST_AND_SET(shard->is_locked) || stinti_wait_for_shard(shard) ? shard : NULL;
}

STINTI_INLINE void stinti_unlock_shard(stinti_shard *shard) { STINTI_STORE(shard->is_locked, false); }

/* Microseconds since the table began, as 26 leading bits and a shift. It also moves the owners' period on. */
STINTI_INLINE uint32_t stinti_birth_now(void) {
    int64_t elapsed = stinti_max(stinti_os_now() - STINTI_PEEK(stinti_blocks.start), 0);
    uint64_t time = (uint64_t)elapsed / 1000;
    uint32_t period = stinti_period_at(elapsed);
    if (period > STINTI_PEEK(stinti_owners.period)) STINTI_POKE(stinti_owners.period, period);
    int shift = time >> 26 ? 64 - 26 - __builtin_clzll(time) : 0;
    return (uint32_t)(time >> shift) << 6 | (uint32_t)shift;
}

STINTI_INLINE void stinti_weigh_in(const stinti_followed_block *block, int sign) {
    stinti_change_retained(block->owner, block->size, stinti_weigh_block(block->size, block->mean),
                           (int64_t)(block->birth >> 6) << block->birth % 64, sign);
}

STINTI_INLINE void stinti_drop_followed(stinti_shard *shard, stinti_followed_block **link) {
    stinti_followed_block *block = *link;
    stinti_weigh_in(block, -1);
    *link = block->next;
    block->next = shard->vacant;
    shard->vacant = block;
    STINTI_POKE(shard->count, shard->count - 1);
}

/* Takes the block at this address out, if there is one, and copies it to `taken`. */
STINTI_INLINE void stinti_take_from_shard(stinti_shard *shard, uintptr_t address,
                                          stinti_followed_block *taken) {
    uint32_t slice = stinti_slice_of(address);
    bool is_used = false;
    for (stinti_followed_block **link = shard->chains ? stinti_chain_of(shard, slice) : NULL;
         link && *link;) {
        if ((*link)->address == address) {
            *taken = **link;
            stinti_drop_followed(shard, link);
            if (is_used) return;
            continue;
        }
        is_used |= stinti_slice_of((*link)->address) == slice;
        link = &(*link)->next;
    }
    if (!is_used) stinti_mark_slice(slice, false);
}

/* Says whether the block stays in the sample of a shard that has been thinned. */
STINTI_INLINE bool stinti_thin_block(const stinti_shard *shard, stinti_followed_block *block,
                                     uint64_t *random) {
    if (block->mean >= shard->least_mean) return true;
    if (!stinti_survives(random, block->size, block->mean, shard->least_mean)) return false;
    block->mean = shard->least_mean;
    return true;
}

STINTI_INLINE size_t stinti_most_followed(void) {
    return stinti_blocks.limit ? stinti_blocks.limit : (size_t)STINTI_MOST_FOLLOWED;
}

/* Doubles the mean. The blocks that stay weigh more by as much as those that go are expected to weigh. */
STINTI_NEVER_INLINE void stinti_thin_shard(stinti_shard *shard, uint32_t mean, uint64_t *random) {
    if (mean < shard->least_mean) mean = shard->least_mean;
    STINTI_POKE(shard->least_mean, mean > UINT32_MAX / 2 ? UINT32_MAX : 2 * mean);
    stinti_raise(&stinti_log_totals()->heap.thinned_mean, shard->least_mean);
    STINTI_POKE(stinti_log_totals()->heap.thinned_at, (int64_t)stinti_most_followed());
    for (size_t chain = 0; chain < shard->chain_count; chain++) {
        for (stinti_followed_block **link = &shard->chains[chain]; *link;) {
            stinti_followed_block thinned = **link;
            if (!stinti_thin_block(shard, &thinned, random)) {
                stinti_drop_followed(shard, link);
                continue;
            }
            stinti_weigh_in(*link, -1);
            STINTI_POKE((*link)->mean, thinned.mean);
            stinti_weigh_in(*link, 1);
            link = &(*link)->next;
        }
    }
}

/* The old chains are not returned. All of them together are no larger than the new. */
STINTI_NEVER_INLINE void stinti_double_chains(stinti_shard *shard) {
    stinti_followed_block **old = shard->chains;
    size_t old_count = shard->chain_count, count = old_count ? 2 * old_count : (size_t)STINTI_SLAB_BLOCKS;
    stinti_followed_block **chains = STINTI_NEW(&stinti_blocks.arena, stinti_followed_block *, count);
    if (!chains) return;
    shard->chains = chains;
    shard->chain_count = count;
    for (size_t chain = 0; chain < old_count; chain++) {
        for (stinti_followed_block *block = old[chain], *next; block; block = next) {
            stinti_followed_block **link = stinti_chain_of(shard, stinti_slice_of(block->address));
            next = block->next;
            block->next = *link;
            *link = block;
        }
    }
}

STINTI_NEVER_INLINE bool stinti_enlarge_shard(stinti_shard *shard) {
    if (shard->count >= 2 * shard->chain_count) stinti_double_chains(shard);
    stinti_followed_block *slab =
        shard->chains ? STINTI_NEW(&stinti_blocks.arena, stinti_followed_block, STINTI_SLAB_BLOCKS) : NULL;
    if (!slab) return stinti_note_missed_block(), false;
    for (size_t i = 1; i < STINTI_SLAB_BLOCKS; i++) slab[i - 1].next = &slab[i];
    shard->vacant = slab;
    return true;
}

STINTI_INLINE void stinti_put_followed(stinti_followed_block block, uint64_t *random) {
    size_t limit = stinti_most_followed() / STINTI_SHARDS;
    uint32_t slice = stinti_slice_of(block.address);
    stinti_shard *shard = stinti_lock_shard(block.address);
    stinti_followed_block unseen;
    if (!shard) return;
    /* The last block at this address may have been freed by a call that we did not see. */
    if (stinti_may_be_followed((void *)block.address)) stinti_take_from_shard(shard, block.address, &unseen);
    while (shard->count >= limit && shard->least_mean < UINT32_MAX)
        stinti_thin_shard(shard, block.mean, random);
    if (stinti_thin_block(shard, &block, random) && (shard->vacant || stinti_enlarge_shard(shard))) {
        stinti_followed_block *record = shard->vacant, **link = stinti_chain_of(shard, slice);
        shard->vacant = record->next;
        *record = block;
        record->next = *link;
        *link = record;
        STINTI_POKE(shard->count, shard->count + 1);
        stinti_mark_slice(slice, true);
        stinti_weigh_in(&block, 1);
    }
    stinti_unlock_shard(shard);
}

/* Before the allocator can give the address to another thread. The owner is NULL if it was not followed. */
STINTI_HOT stinti_followed_block stinti_take_followed(const void *block) {
    stinti_followed_block taken = STINTI_ZERO;
    stinti_shard *shard = stinti_lock_shard((uintptr_t)block);
    if (!shard) return taken;
    stinti_take_from_shard(shard, (uintptr_t)block, &taken);
    stinti_unlock_shard(shard);
    return taken;
}

/* For start-up, inside the allocator. */
STINTI_LOCAL void stinti_each_followed(void (*visit)(stinti_followed_block *block, void *context),
                                       void *context) {
    for (stinti_shard *shard = stinti_blocks.shards; shard < stinti_blocks.shards + STINTI_SHARDS; shard++) {
        if (STINTI_TEST_AND_SET(shard->is_locked) && !stinti_wait_for_shard(shard)) continue;
        for (size_t chain = 0; chain < shard->chain_count; chain++)
            for (stinti_followed_block *block = shard->chains[chain]; block; block = block->next)
                visit(block, context);
        stinti_unlock_shard(shard);
    }
}

#endif
