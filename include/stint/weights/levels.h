/* What an owner held at evenly spaced times of the run, which tells a leak from a cache that is full.
 *
 * The run so far is cut into 8 to 16 periods, and their length doubles when there would be more. A new period
 * visits no owner: each notes its level before its first change in one. */
#ifndef STINTI_WEIGHTS_LEVELS_H
#define STINTI_WEIGHTS_LEVELS_H

#include "../base/quantity.h"

enum { STINTI_PERIODS = 16, STINTI_SHORTEST_PERIOD_BITS = 16 };

typedef struct {
    uint32_t period;               /* of the last change */
    int64_t bytes[STINTI_PERIODS]; /* at the start of each period up to that one */
} stinti_levels;

/* The number of doublings times STINTI_PERIODS, plus the period's index. It rises with the time. */
STINTI_INLINE uint32_t stinti_period_at(int64_t nanoseconds) {
    uint64_t time = (uint64_t)stinti_max(nanoseconds, 0) >> STINTI_SHORTEST_PERIOD_BITS;
    uint32_t doublings = time < STINTI_PERIODS ? 0 : 60 - (uint32_t)__builtin_clzll(time);
    return doublings * STINTI_PERIODS + (uint32_t)(time >> doublings);
}

/* `level` has been held since the period `from`. `levels` and `earlier` may be the same. */
STINTI_NEVER_INLINE void stinti_carry_levels(int64_t *levels, const int64_t *earlier, uint32_t from,
                                             uint32_t to, int64_t level) {
    for (uint64_t i = 0; i <= to % STINTI_PERIODS; i++) {
        uint64_t old = i << (to / STINTI_PERIODS - from / STINTI_PERIODS) % 60;
        STINTI_POKE(levels[i], old <= from % STINTI_PERIODS ? STINTI_PEEK(earlier[old]) : level);
    }
}

/* Before a change. */
STINTI_INLINE void stinti_note_level(stinti_levels *levels, uint32_t period, int64_t level) {
    uint32_t last = STINTI_PEEK(levels->period);
    if (last < period && STINTI_SWAP_IF(levels->period, last, period))
        stinti_carry_levels(levels->bytes, levels->bytes, last, period, level);
}

/* Gives the levels at `count` times that cut the run into `count` + 1 parts, or a little before each. */
STINTI_LOCAL void stinti_read_levels(const stinti_levels *levels, uint32_t period, int64_t level,
                                     int64_t *result, uint32_t count) {
    int64_t all[STINTI_PERIODS];
    uint32_t last = STINTI_LOAD(levels->period);
    if (period < last) period = last;
    stinti_carry_levels(all, levels->bytes, last, period, level);
    for (uint32_t i = 0; i < count; i++) result[i] = all[(i + 1) * (period % STINTI_PERIODS) / (count + 1)];
}

#endif
