/* The statistics behind a track's queue: written by its thread, read whole by any. */
#ifndef STINTI_CORE_TOTALS_H
#define STINTI_CORE_TOTALS_H

#include "../profile/histogram.h"
#include "share.h"

enum { STINTI_STATISTICS_WORDS = sizeof(stinti_statistics) / sizeof(uint64_t) };

typedef struct stinti_totals {
    uint64_t version; /* odd while the queue is being moved into the statistics */
    uint64_t statistics[STINTI_STATISTICS_WORDS];
    uint64_t **octaves; /* of the histogram; each appears with its first lap */
    /* For STINT_SCOPE_EVERY: the laps skipped before measured ones, and what they are taken to add. */
    int64_t skipped, extrapolated;
    int64_t skipped_before,
        skipping; /* the runs before and after the latest measured lap; first track only */
    /* For gauges. The sampler raises these too. */
    int64_t peak, lap_peak;
    uint64_t samples, epoch;
    /* For per-process components. */
    stinti_share *share;
    bool is_in_share;
} stinti_totals;

STINTI_NEVER_INLINE stinti_totals *stinti_totals_of(stinti_arena *arena, stinti_track *track) {
    if (track->totals) return track->totals;
    stinti_totals *totals = STINTI_NEW(arena, stinti_totals, 1);
    if (!totals) return NULL;
    totals->peak = totals->lap_peak = STINT_UNAVAILABLE;
    STINTI_STORE(track->totals, totals);
    return totals;
}

STINTI_NEVER_INLINE uint64_t *stinti_add_octave(stinti_arena *arena, stinti_totals *totals, uint32_t octave) {
    uint64_t *buckets = STINTI_NEW(arena, uint64_t, STINTI_OCTAVE);
    STINTI_STORE(totals->octaves[octave], buckets);
    return buckets;
}

STINTI_ALWAYS_INLINE void stinti_count_lap(stinti_arena *arena, stinti_totals *totals, uint64_t **octaves,
                                           int64_t lap) {
    uint32_t bucket = stinti_bucket_of(lap), octave = bucket / STINTI_OCTAVE;
    uint64_t *buckets = octaves[octave];
    if (STINTI_UNLIKELY(!buckets) && !(buckets = stinti_add_octave(arena, totals, octave))) return;
    STINTI_POKE(buckets[bucket % STINTI_OCTAVE], buckets[bucket % STINTI_OCTAVE] + 1);
}

/* Sixteen queued laps are small enough for their squares to add up in 64 bits. */
STINTI_ALWAYS_INLINE stinti_statistics stinti_queue_statistics(const uint32_t *queue, uint32_t count) {
    uint64_t sum = 0, squares = 0;
    uint32_t min = UINT32_MAX, max = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += queue[i];
        squares += (uint64_t)queue[i] * queue[i];
        min = queue[i] < min ? queue[i] : min;
        max = queue[i] > max ? queue[i] : max;
    }
    stinti_statistics statistics = {count, (int64_t)sum, min, max, squares};
    return statistics;
}

/* Moves the queue, and one lap that did not fit in it, into the totals. Without memory that lap is lost. */
STINTI_ALWAYS_INLINE void stinti_drain(stinti_arena *arena, stinti_track *track, int64_t lap,
                                       stint_kind kind) {
    stinti_totals *totals = track->totals ? track->totals : stinti_totals_of(arena, track);
    if (!totals) return;
    if (kind == STINT_COUNTER && !totals->octaves)
        STINTI_STORE(totals->octaves, STINTI_NEW(arena, uint64_t *, STINTI_OCTAVES));
    uint32_t queued = track->queued;
    uint64_t words[STINTI_STATISTICS_WORDS], version = totals->version | 1, **octaves = totals->octaves;
    stinti_statistics all, last = stinti_statistics_of(lap),
                           waiting = stinti_queue_statistics(track->queue, queued);
    memcpy(&all, totals->statistics, sizeof all);
    stinti_statistics_merge(&all, &waiting);
    stinti_statistics_merge(&all, &last);
    memcpy(words, &all, sizeof all);
    STINTI_STORE(totals->version, version);
    for (int i = 0; i < STINTI_STATISTICS_WORDS; i++) STINTI_STORE(totals->statistics[i], words[i]);
    STINTI_STORE(track->queued, 0);
    STINTI_STORE(totals->version, version + 1);
    if (!octaves) return;
    for (uint32_t i = 0; i < queued; i++) stinti_count_lap(arena, totals, octaves, track->queue[i]);
    stinti_count_lap(arena, totals, octaves, lap);
}

/* A track as it was at one moment. */
typedef struct {
    const stinti_totals *totals;
    stinti_statistics statistics; /* of all laps, the queued ones too */
    uint32_t queued, queue[STINTI_QUEUE_LENGTH];
} stinti_track_copy;

/* Waits only so long for a drain: the thread may be stopped, or be this one, interrupted by a signal. */
STINTI_NEVER_INLINE void stinti_copy_track(const stinti_track *track, stinti_track_copy *copy) {
    for (uint32_t attempt = 0, never_woken = 0; attempt < 200; attempt++) {
        uint64_t words[STINTI_STATISTICS_WORDS] = {0};
        const stinti_totals *totals = copy->totals = STINTI_LOAD(track->totals);
        uint64_t version = totals ? STINTI_LOAD(totals->version) : 0;
        for (int i = 0; totals && i < STINTI_STATISTICS_WORDS; i++)
            words[i] = STINTI_LOAD(totals->statistics[i]);
        memcpy(&copy->statistics, words, sizeof words);
        copy->queued = STINTI_LOAD(track->queued);
        for (uint32_t i = 0; i < copy->queued; i++) copy->queue[i] = STINTI_LOAD(track->queue[i]);
        if (totals ? version % 2 == 0 && version == STINTI_LOAD(totals->version)
                   : !STINTI_LOAD(track->totals))
            break;
        if (attempt >= 100) stinti_os_wait(&never_woken, 0, 200000);
    }
    stinti_statistics waiting = stinti_queue_statistics(copy->queue, copy->queued);
    stinti_statistics_merge(&copy->statistics, &waiting);
}

/* Adds a counter's laps, multiplied by `scale`, to a histogram. */
STINTI_NEVER_INLINE void stinti_copy_histogram(const stinti_track_copy *copy, double scale,
                                               stinti_arena *arena, stinti_histogram *histogram) {
    uint64_t **octaves = copy->totals ? STINTI_LOAD(copy->totals->octaves) : NULL;
    for (uint32_t octave = 0; octaves && octave < STINTI_OCTAVES; octave++) {
        const uint64_t *buckets = STINTI_LOAD(octaves[octave]);
        for (uint32_t i = 0; buckets && i < STINTI_OCTAVE; i++) {
            uint64_t laps = STINTI_PEEK(buckets[i]);
            double middle = (double)stinti_bucket_middle(octave * STINTI_OCTAVE + i);
            if (laps)
                stinti_histogram_add(arena, histogram, stinti_bucket_of(stinti_round(middle * scale)), laps);
        }
    }
    for (uint32_t i = 0; i < copy->queued; i++)
        stinti_histogram_add(arena, histogram, stinti_bucket_of(stinti_round(copy->queue[i] * scale)), 1);
}

#endif
