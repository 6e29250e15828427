/* An owner is the code that allocated a block. It has the block until that is freed, on whatever thread. */
#ifndef STINTI_HEAP_OWNERS_H
#define STINTI_HEAP_OWNERS_H

#include "../core/module.h"
#include "../os/os.h"
#include "../stacks/service.h"
#include "chance.h"
#include "levels.h"

/* A sum of squares, in two words that threads can add to. */
typedef struct {
    uint64_t low, high;
} stinti_variance;

/* Sums over followed blocks. `blocks` has STINTI_COUNT_BITS after the point, and its variance twice as many.
 */
typedef struct {
    int64_t bytes, blocks;
    stinti_variance bytes_variance, blocks_variance;
} stinti_block_sums;

typedef struct stinti_owner {
    stint_place place;
    const stinti_stack *stack;        /* or NULL */
    struct stinti_owner *branches[4]; /* of the trie that finds it */
    struct stinti_owner *older;
    uint32_t number; /* below stinti_owners.count, for a reader's own table */
    stinti_block_sums allocated, retained;
    /* A new peak of the heap visits no owner. Each saves what it holds before its first change after one. */
    int64_t saved_peak;
    stinti_block_sums saved;
    stinti_levels levels;
    int64_t own_time; /* that following its blocks has taken, by estimate */
} stinti_owner;

enum { STINTI_LATEST_OWNERS = 509 };

static struct {
    /* The live size at the latest peak. Being apart, its changes do not slow the search for an owner. */
    __attribute__((aligned(STINTI_CACHE_SPAN))) int64_t peak;
    char gap[STINTI_CACHE_SPAN - sizeof(int64_t)];
    stinti_owner *trie, *newest;
    uint32_t count;
    uint32_t period; /* of the latest followed block */
    stinti_arena arena;
    stinti_owner *latest[STINTI_LATEST_OWNERS]; /* a cache before the trie */
} stinti_owners = {0, {0}, NULL, NULL, 0, 0, {&stinti_os_pages, NULL, NULL, false}, {NULL}};

/* NULL without memory. */
STINTI_INLINE stinti_owner *stinti_owner_of(stint_place place, const stinti_stack *stack) {
    stinti_owner **link = &stinti_owners.trie, *fresh = NULL;
    uint64_t bits = stinti_hash_word(stinti_hash_word((uintptr_t)place, 0), (uintptr_t)stack);
    for (;; bits = bits << 2 | bits >> 62) {
        stinti_owner *owner = STINTI_LOAD(*link);
        if (!owner && !fresh) {
            if (!(fresh = STINTI_NEW(&stinti_owners.arena, stinti_owner, 1))) return NULL;
            fresh->place = place;
            fresh->stack = stack;
            fresh->number = STINTI_ADD(stinti_owners.count, 1);
            /* Listed before it can be found. If another thread's is found in its place, it stays empty. */
            fresh->older = STINTI_LOAD(stinti_owners.newest);
            while (!STINTI_SWAP_IF(stinti_owners.newest, fresh->older, fresh)) continue;
        }
        if (!owner && STINTI_SWAP_IF(*link, owner, fresh)) return fresh;
        if (owner->place == place && owner->stack == stack) return owner;
        link = &owner->branches[bits >> 62];
    }
}

STINTI_ALWAYS_INLINE stint_place stinti_allocating_place(void) {
    const stinti_services *services = STINTI_LOAD(stinti_this_module.services);
    return services ? services->here() : NULL;
}

/* The owner of what the calling thread allocates now, in the call that returns to `caller`. */
STINTI_INLINE stinti_owner *stinti_current_owner(const void *caller) {
    stint_place place = stinti_allocating_place();
    const stinti_stack *stack = stinti_stack_of_caller(caller);
    stinti_owner **slot =
                     &stinti_owners.latest[((uintptr_t)stack ^ (uintptr_t)place) / 32 % STINTI_LATEST_OWNERS],
                 *owner = STINTI_LOAD(*slot);
    if (!owner || owner->stack != stack || owner->place != place)
        STINTI_STORE(*slot, owner = stinti_owner_of(place, stack));
    return owner;
}

/* A block of weight w adds w (w - 1) times the square of its own amount (Horvitz and Thompson, 1952). */
STINTI_INLINE void stinti_add_variance(stinti_variance *sum, int64_t weighted, int64_t own, int sign) {
    stinti_uint128 term = (stinti_uint128)(uint64_t)weighted * (uint64_t)(weighted - own);
    if (sign < 0) term = -term;
    if (!term) return;
    uint64_t low = (uint64_t)term, high = (uint64_t)(term >> 64) + (STINTI_ADD(sum->low, low) + low < low);
    if (high) STINTI_ADD(sum->high, high);
}

STINTI_INLINE void stinti_add_block(stinti_block_sums *sums, size_t size, stinti_block_weight weight,
                                    int sign) {
    STINTI_ADD(sums->bytes, sign * weight.bytes);
    STINTI_ADD(sums->blocks, sign * weight.blocks);
    stinti_add_variance(&sums->bytes_variance, weight.bytes, (int64_t)size, sign);
    stinti_add_variance(&sums->blocks_variance, weight.blocks, 1 << STINTI_COUNT_BITS, sign);
}

STINTI_INLINE void stinti_copy_sums(stinti_block_sums *to, const stinti_block_sums *from) {
    STINTI_POKE(to->bytes, STINTI_PEEK(from->bytes));
    STINTI_POKE(to->blocks, STINTI_PEEK(from->blocks));
    STINTI_POKE(to->bytes_variance.low, STINTI_PEEK(from->bytes_variance.low));
    STINTI_POKE(to->bytes_variance.high, STINTI_PEEK(from->bytes_variance.high));
    STINTI_POKE(to->blocks_variance.low, STINTI_PEEK(from->blocks_variance.low));
    STINTI_POKE(to->blocks_variance.high, STINTI_PEEK(from->blocks_variance.high));
}

/* `sign` is 1 as a block enters the sample and -1 as it leaves. */
STINTI_INLINE void stinti_change_retained(stinti_owner *owner, size_t size, stinti_block_weight weight,
                                          int sign) {
    int64_t saved_peak = STINTI_LOAD(owner->saved_peak), peak = STINTI_PEEK(stinti_owners.peak);
    if (saved_peak < peak) {
        stinti_block_sums held;
        stinti_copy_sums(&held, &owner->retained);
        if (STINTI_SWAP_IF(owner->saved_peak, saved_peak, peak)) stinti_copy_sums(&owner->saved, &held);
    }
    stinti_note_level(&owner->levels, STINTI_PEEK(stinti_owners.period), STINTI_PEEK(owner->retained.bytes));
    stinti_add_block(&owner->retained, size, weight, sign);
}

/* Each error is one standard deviation. It is 0 where every block was certain to be followed. */
typedef struct {
    int64_t bytes, bytes_error, blocks, blocks_error;
} stinti_heap_estimate;

typedef struct {
    stinti_heap_estimate allocated, retained, at_peak;
} stinti_owner_estimates;

STINTI_INLINE int64_t stinti_deviation(stinti_variance variance) {
    stinti_uint128 square = (stinti_uint128)variance.high << 64 | variance.low;
    uint64_t root = 0;
    if (variance.high >> 63) return 0; /* another thread is between its two words */
    for (uint64_t bit = square ? UINT64_C(1) << 62 : 0; bit; bit /= 2)
        if ((stinti_uint128)(root | bit) * (root | bit) <= square) root |= bit;
    return (int64_t)root;
}

STINTI_INLINE int64_t stinti_whole_blocks(int64_t blocks) {
    return (blocks + (1 << STINTI_COUNT_BITS) / 2) >> STINTI_COUNT_BITS;
}

STINTI_LOCAL stinti_heap_estimate stinti_estimate_from(const stinti_block_sums *changing) {
    stinti_block_sums sums;
    stinti_copy_sums(&sums, changing);
    stinti_heap_estimate estimate = {sums.bytes, stinti_deviation(sums.bytes_variance),
                                     stinti_whole_blocks(sums.blocks),
                                     stinti_whole_blocks(stinti_deviation(sums.blocks_variance))};
    return estimate;
}

/* From any thread, and in a signal handler. */
STINTI_LOCAL stinti_owner_estimates stinti_estimates_of(const stinti_owner *owner) {
    stinti_owner_estimates estimates;
    estimates.at_peak = estimates.retained = stinti_estimate_from(&owner->retained);
    estimates.allocated = stinti_estimate_from(&owner->allocated);
    if (STINTI_LOAD(owner->saved_peak) >= STINTI_LOAD(stinti_owners.peak))
        estimates.at_peak = stinti_estimate_from(&owner->saved);
    return estimates;
}

#endif
