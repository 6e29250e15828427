/* The last laps of each thread, for a trace. */
#ifndef STINTI_RUNTIME_TIMELINE_H
#define STINTI_RUNTIME_TIMELINE_H

#include "phases.h"
#include "rows.h"

typedef struct {
    stint_place path;
    int64_t start, end, resident; /* the times in ticks */
    uint32_t thread;
    bool async;
} stinti_moment;

/* Its moments follow it. It has one slot more than it keeps, for the moment that is being written. */
typedef struct stinti_ring {
    uint64_t slots, written;
} stinti_ring;

enum { STINTI_DEPARTED_TIMELINES = 64, STINTI_DEPARTED_MOMENTS = 1000000 };

/* Threads that have left share one ring, which is written with the seats' lock held. */
static stinti_ring *stinti_departed_ring STINTI_UNUSED;

STINTI_INLINE stinti_moment *stinti_moment_at(stinti_ring *ring, uint64_t at) {
    return (stinti_moment *)(ring + 1) + at % ring->slots;
}

STINTI_NEVER_INLINE void stinti_copy_moment(stinti_moment *to, const stinti_moment *from) {
    STINTI_STORE(to->path, STINTI_LOAD(from->path));
    STINTI_STORE(to->start, STINTI_LOAD(from->start));
    STINTI_STORE(to->end, STINTI_LOAD(from->end));
    STINTI_STORE(to->resident, STINTI_LOAD(from->resident));
    STINTI_STORE(to->thread, STINTI_LOAD(from->thread));
    STINTI_STORE(to->async, STINTI_LOAD(from->async));
}

STINTI_NEVER_INLINE void stinti_keep_moment(stinti_arena *arena, stinti_ring **kept, int64_t length,
                                            const stinti_moment *moment) {
    stinti_ring *ring = *kept;
    if (!ring || ring->slots <= (uint64_t)length) {
        if (!(ring = (stinti_ring *)stinti_allocate(arena,
                                                    sizeof *ring + ((size_t)length + 1) * sizeof *moment))) {
            stinti_warn_of("the timeline lacks some laps", NULL, "", ENOMEM);
            return;
        }
        ring->slots = (uint64_t)length + 1;
        STINTI_STORE(*kept, ring);
    }
    stinti_copy_moment(stinti_moment_at(ring, ring->written), moment);
    STINTI_STORE(ring->written, ring->written + 1);
}

STINTI_INLINE uint64_t stinti_oldest_moment(const stinti_ring *ring) {
    uint64_t written = STINTI_LOAD(ring->written);
    return written < ring->slots ? 0 : written - ring->slots + 1;
}

STINTI_LOCAL void stinti_retire_timeline(stinti_ring *ring) {
    int64_t length = stinti_option_value(STINTI_TIMELINE);
    length = stinti_max(length, stinti_min(length * STINTI_DEPARTED_TIMELINES, STINTI_DEPARTED_MOMENTS));
    for (uint64_t at = ring ? stinti_oldest_moment(ring) : 0; ring && length && at < ring->written; at++)
        stinti_keep_moment(&stinti_lasting, &stinti_departed_ring, length, stinti_moment_at(ring, at));
}

STINTI_NEVER_INLINE void stinti_describe_timeline(stinti_ring *ring, stinti_rows *rows, double tick_length) {
    if (!ring) return;
    for (uint64_t at = stinti_oldest_moment(ring), end = STINTI_LOAD(ring->written); at < end; at++) {
        stinti_moment moment;
        stinti_copy_moment(&moment, stinti_moment_at(ring, at));
        if (at < stinti_oldest_moment(ring)) continue; /* its thread wrote over it meanwhile */
        uint32_t row = stinti_row_of(rows, moment.path);
        stinti_event *event =
            row == STINTI_NO_REGION ? NULL : STINTI_APPEND(&rows->profile->arena, rows->profile->timeline);
        if (!event) return;
        event->start = stinti_max(stinti_time_of_tick(moment.start, tick_length) - stinti_phases.loaded, 0);
        event->end =
            stinti_max(stinti_time_of_tick(moment.end, tick_length) - stinti_phases.loaded, event->start);
        event->resident = moment.resident;
        event->region = row;
        event->thread = moment.thread;
        event->async = moment.async;
    }
}

#endif
