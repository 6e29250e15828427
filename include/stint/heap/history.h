/* The live sizes that threads have reached, for the peaks of other threads' regions. It takes no lock.
 *
 * Sizes are kept in a tree by their digits, each branch with the time of its latest size. The highest since
 * some time is found by taking the highest recent branch at each level. A leaf spans 64 KiB and keeps its
 * latest size, so the answer is a size that was reached, and less than 64 KiB below the highest. */
#ifndef STINTI_HEAP_HISTORY_H
#define STINTI_HEAP_HISTORY_H

#include "../base/quantity.h"
#include "../os/os.h"

enum { STINTI_LEAF_BITS = 16, STINTI_DIGIT_BITS = 4, STINTI_DIGITS = 1 << STINTI_DIGIT_BITS };

typedef struct stinti_size_branch {
    int64_t latest[STINTI_DIGITS]; /* a time, and below it a size's lowest bits */
    struct stinti_size_branch *branches[STINTI_DIGITS];
} stinti_size_branch;

static struct {
    /* Odd once a size has been recorded at it. It moves on only if that is so and a region starts. */
    __attribute__((aligned(STINTI_CACHE_SPAN))) int64_t time;
    char gap[STINTI_CACHE_SPAN - sizeof(int64_t)];
    stinti_size_branch root; /* by the number of digits */
    stinti_arena arena;
} stinti_live_history = {0, {0}, {{0}, {NULL}}, {&stinti_os_pages, NULL, NULL, false}};

/* `above` is the size without a leaf's bits, and has `digits` more to go below `digit`. Leaves come first, so
 * that a reader finds what a branch promises. */
STINTI_HOT bool stinti_stamp_size(stinti_size_branch *branch, int64_t digit, int64_t above, int digits,
                                  int64_t stamp) {
    if (digits--) {
        stinti_size_branch *below = STINTI_LOAD(branch->branches[digit]), *fresh;
        if (!below && !(fresh = STINTI_NEW(&stinti_live_history.arena, stinti_size_branch, 1))) return false;
        if (!below && STINTI_SWAP_IF(branch->branches[digit], below, fresh)) below = fresh;
        int64_t next = (above >> digits * STINTI_DIGIT_BITS) % STINTI_DIGITS;
        if (!stinti_stamp_size(below, next, above, digits, stamp)) return false;
        stamp = stamp >> STINTI_LEAF_BITS << STINTI_LEAF_BITS;
    }
    stinti_raise(&branch->latest[digit], stamp);
    return true;
}

/* Again if a region has started meanwhile: its thread will not look at earlier times any more. */
STINTI_HOT void stinti_record_live_size(int64_t size) {
    int64_t above = size >> STINTI_LEAF_BITS, time;
    int digits = 0;
    if (size <= 0) return;
    while (above >> digits * STINTI_DIGIT_BITS) digits++;
    do {
        time = STINTI_LOAD(stinti_live_history.time);
        if (time % 2 == 0) time = __atomic_or_fetch(&stinti_live_history.time, 1, __ATOMIC_ACQ_REL);
        stinti_stamp_size(&stinti_live_history.root, digits, above, digits,
                          time << STINTI_LEAF_BITS | (size - (above << STINTI_LEAF_BITS)));
    } while (time != STINTI_LOAD(stinti_live_history.time));
}

/* Gives a time that is after all sizes so far and before all later ones. */
STINTI_ALWAYS_INLINE int64_t stinti_cut_history(void) {
    int64_t time = STINTI_LOAD(stinti_live_history.time);
    if (STINTI_UNLIKELY(time % 2) && STINTI_SWAP_IF(stinti_live_history.time, time, time + 1)) time++;
    return time & ~(int64_t)1;
}

/* -1 if there is none. */
STINTI_INLINE int stinti_highest_recent_digit(const stinti_size_branch *branch, int64_t time) {
    int digit = STINTI_DIGITS - 1;
    while (digit >= 0 && STINTI_LOAD(branch->latest[digit]) >> STINTI_LEAF_BITS <= time) digit--;
    return digit;
}

STINTI_HOT int64_t stinti_search_history(int64_t time) {
    const stinti_size_branch *branch = &stinti_live_history.root;
    int digit = stinti_highest_recent_digit(branch, time);
    int64_t above = 0;
    for (int digits = digit; digits > 0 && digit >= 0; digits--) {
        branch = STINTI_LOAD(branch->branches[digit]);
        digit = stinti_highest_recent_digit(branch, time);
        above = above * STINTI_DIGITS + digit;
    }
    if (digit < 0) return 0;
    return above << STINTI_LEAF_BITS | STINTI_LOAD(branch->latest[digit]) % (1 << STINTI_LEAF_BITS);
}

/* 0 if no size has been recorded since. */
STINTI_ALWAYS_INLINE int64_t stinti_highest_live_since(int64_t time) {
    return STINTI_LIKELY(STINTI_LOAD(stinti_live_history.time) == time) ? 0 : stinti_search_history(time);
}

#endif
