/* The statistics behind a track's queue: written by its thread, read whole by any. */
#ifndef STINTI_CORE_TOTALS_H
#define STINTI_CORE_TOTALS_H

#include "../profile/histogram.h"
#include "share.h"

typedef struct stinti_totals {
    stinti_moments moments;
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

STINTI_LOCAL void stinti_count_lap(stinti_arena *arena, uint64_t **octaves, int64_t lap) {
    uint32_t bucket = stinti_bucket_of(lap), octave = bucket / STINTI_OCTAVE;
    if (!octaves[octave]) STINTI_STORE(octaves[octave], STINTI_NEW(arena, uint64_t, STINTI_OCTAVE));
    uint64_t *buckets = octaves[octave];
    if (buckets) STINTI_POKE(buckets[bucket % STINTI_OCTAVE], buckets[bucket % STINTI_OCTAVE] + 1);
}

STINTI_LOCAL void stinti_add_queue(stinti_statistics *statistics, const uint32_t *queue, uint32_t count) {
    stinti_statistics queued = {count, 0, INT64_MAX, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        queued.sum += queue[i];
        queued.squares += (uint64_t)queue[i] * queue[i];
        queued.min = stinti_min(queued.min, queue[i]);
        queued.max = stinti_max(queued.max, queue[i]);
    }
    stinti_statistics_merge(statistics, &queued);
}

STINTI_ALWAYS_INLINE void stinti_load_moments(const stinti_moments *moments, uint64_t version,
                                              stinti_statistics *statistics) {
    statistics->laps = version / 2;
    statistics->sum = STINTI_LOAD(moments->sum);
    statistics->min = STINTI_LOAD(moments->min);
    statistics->max = STINTI_LOAD(moments->max);
    statistics->squares =
        (stinti_wide)STINTI_LOAD(moments->squares_high) << 64 | STINTI_LOAD(moments->squares_low);
}

/* Empties the queue into the totals, and adds a lap that stinti_enqueue refused, memory permitting. */
STINTI_LOCAL void stinti_drain(stinti_arena *arena, stinti_track *track, int64_t lap, stint_kind kind) {
    stinti_totals *totals = stinti_totals_of(arena, track);
    if (!totals) return;
    stinti_moments *moments = &totals->moments;
    if (kind == STINT_COUNTER && !moments->octaves)
        STINTI_STORE(moments->octaves, STINTI_NEW(arena, uint64_t *, STINTI_OCTAVES));
    bool is_queued = (uint64_t)lap < STINTI_QUEUE_LIMIT;
    stinti_statistics all, last = stinti_statistics_of(lap);
    stinti_load_moments(moments, moments->version, &all);
    stinti_add_queue(&all, track->queue, track->queued);
    if (!is_queued) stinti_statistics_merge(&all, &last);
    for (uint32_t i = 0; moments->octaves && i < track->queued + !is_queued; i++)
        stinti_count_lap(arena, moments->octaves, i < track->queued ? track->queue[i] : lap);
    STINTI_STORE(moments->version, moments->version | 1);
    STINTI_STORE(moments->sum, all.sum);
    STINTI_STORE(moments->min, all.min);
    STINTI_STORE(moments->max, all.max);
    STINTI_STORE(moments->squares_low, (uint64_t)all.squares);
    STINTI_STORE(moments->squares_high, (uint64_t)(all.squares >> 64));
    STINTI_STORE(track->queue[0], (uint32_t)lap);
    STINTI_STORE(track->queued, is_queued);
    STINTI_STORE(moments->version, 2 * all.laps);
    track->is_streaming = is_queued && moments->octaves;
}

/* A track as it was at one moment. */
typedef struct {
    const stinti_totals *totals;
    stinti_statistics statistics; /* of all laps, the queued ones too */
    uint32_t queued, queue[STINTI_QUEUE_LENGTH];
} stinti_track_copy;

/* A thread that stops this region all the time leaves few gaps to read in, so the reading is short and is
 * tried often. Not for ever: the thread may be stopped, or be this one, interrupted by a signal. */
STINTI_HOT void stinti_copy_track(const stinti_track *track, stinti_track_copy *copy) {
    enum { quick_tries = 20000, slow_tries = 100 };
    for (uint32_t attempt = 0; attempt < quick_tries + slow_tries; attempt++) {
        const stinti_totals *totals = copy->totals = STINTI_LOAD(track->totals);
        uint64_t version = totals ? STINTI_LOAD(totals->moments.version) : 0;
        memset(&copy->statistics, 0, sizeof copy->statistics);
        if (totals) stinti_load_moments(&totals->moments, version, &copy->statistics);
        copy->queued = STINTI_LOAD(track->queued);
        for (uint32_t i = 0; i < copy->queued; i++) copy->queue[i] = STINTI_LOAD(track->queue[i]);
        if (totals ? version % 2 == 0 && version == STINTI_LOAD(totals->moments.version)
                   : !STINTI_LOAD(track->totals))
            break;
        if (attempt >= quick_tries) stinti_pause(200000);
    }
    stinti_add_queue(&copy->statistics, copy->queue, copy->queued);
}

/* Adds a counter's laps, multiplied by `scale`, to a histogram. */
STINTI_NEVER_INLINE void stinti_copy_histogram(const stinti_track_copy *copy, double scale,
                                               stinti_arena *arena, stinti_histogram *histogram) {
    uint64_t **octaves = copy->totals ? STINTI_LOAD(copy->totals->moments.octaves) : NULL;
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
