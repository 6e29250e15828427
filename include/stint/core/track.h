/* The laps of one component in one node. The first few wait in a queue, so that a region with few laps needs
 * no statistics at all. After that each stop adds the lap before it: that work does not depend on the clock
 * reading just taken, so the processor does it while it waits for the reading, and it costs nothing. */
#ifndef STINTI_CORE_TRACK_H
#define STINTI_CORE_TRACK_H

#include "../base/buckets.h"
#include "../base/quantity.h"

enum { STINTI_QUEUE_LENGTH = 16, STINTI_QUEUE_LIMIT = 1 << 30 };

/* Of the laps that have left the queue. */
typedef struct {
    uint64_t version; /* twice their number, plus one while a lap is moving */
    int64_t sum, min, max;
    uint64_t squares_low, squares_high;
    uint64_t **octaves; /* of a counter's histogram; each appears with its first lap */
} stinti_moments;

typedef struct {
    struct stinti_totals *totals; /* which begin with the moments */
    uint32_t queued;
    bool is_streaming; /* the moments have laps and a histogram, and the queue has the latest lap */
    uint32_t queue[STINTI_QUEUE_LENGTH];
} stinti_track;

/* False when the lap has to be spilt into the totals instead. */
STINTI_ALWAYS_INLINE bool stinti_enqueue(stinti_track *track, int64_t lap) {
    if (STINTI_UNLIKELY((uint64_t)lap >= STINTI_QUEUE_LIMIT)) return false;
    if (STINTI_UNLIKELY(!track->is_streaming)) {
        uint32_t queued = track->queued;
        if (queued >= STINTI_QUEUE_LENGTH) return false;
        STINTI_STORE(track->queue[queued], (uint32_t)lap);
        STINTI_STORE(track->queued, queued + 1);
        return true;
    }
    stinti_moments *moments = (stinti_moments *)(void *)track->totals;
    int64_t previous = track->queue[0], sum;
    uint32_t bucket = stinti_bucket_of(previous);
    uint64_t *buckets = moments->octaves[bucket / STINTI_OCTAVE], version = moments->version | 1, squares;
    if (STINTI_UNLIKELY(
            !buckets || __builtin_add_overflow(moments->sum, previous, &sum) ||
            __builtin_add_overflow(moments->squares_low, (uint64_t)(previous * previous), &squares)))
        return false;
    STINTI_STORE(moments->version, version);
    STINTI_STORE(moments->sum, sum);
    STINTI_STORE(moments->squares_low, squares);
    if (STINTI_UNLIKELY(previous < moments->min)) STINTI_STORE(moments->min, previous);
    if (STINTI_UNLIKELY(previous > moments->max)) STINTI_STORE(moments->max, previous);
    STINTI_STORE(track->queue[0], (uint32_t)lap);
    STINTI_STORE(moments->version, version + 1);
    STINTI_POKE(buckets[bucket % STINTI_OCTAVE], buckets[bucket % STINTI_OCTAVE] + 1);
    return true;
}

#endif
