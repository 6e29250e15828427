/* STINT_SCOPE_EVERY: which laps are skipped, and what is known of them. */
#ifndef STINTI_RUNTIME_MEASURE_SKIPS_H
#define STINTI_RUNTIME_MEASURE_SKIPS_H

#include "../../base/float_state.h"
#include "../../os/coarse_clock.h"
#include "meters.h"

/* Laps are skipped in runs of random length, so that a cost with a period is not always met in the same
 * phase. The runs start short, so that a region with few laps is not judged by its first, cold one. */
STINTI_WARM void stinti_plan_skips(stinti_thread_state *state, stinti_node *node, int64_t every) {
    for (uint32_t slot = 0; slot < node->plan->count; slot++)
        if (!stinti_tracks_of(node)[slot].totals &&
            !stinti_totals_of(&state->nodes.arena, &stinti_tracks_of(node)[slot]))
            return;
    state->random = stinti_hash_word(state->random, state->thread.serial);
    int64_t mean = stinti_max(stinti_min(stinti_min(every, INT32_MAX) - 1, (int64_t)node->count / 2), 0);
    int64_t skips = (int64_t)((state->random >> 32) * (uint64_t)(2 * mean + 1) >> 32);
    stinti_totals *first = stinti_tracks_of(node)->totals;
    first->skipped_before = first->skipping;
    STINTI_STORE(first->skipping, skips);
    STINTI_POKE(node->laps_to_skip, (uint32_t)skips);
}

STINTI_NEVER_INLINE int64_t stinti_nanoseconds_of(int64_t ticks) {
    return stinti_round((double)ticks * stinti_tick_length(ticks));
}

STINTI_LOCAL int64_t stinti_time_of_ticks(int64_t ticks) {
    stinti_float_state saved = stinti_save_float_state();
    int64_t time = stinti_nanoseconds_of(ticks);
    stinti_restore_float_state(saved);
    return time;
}

/* A measured lap stands for those that were skipped before it; but not a long one, whose like the coarse
 * clock never misses. */
STINTI_WARM void stinti_stand_for_skipped(const stinti_edge *edge) {
    stinti_track *tracks = stinti_tracks_of(edge->node);
    int64_t skipped = tracks->totals ? tracks->totals->skipped_before : 0;
    for (uint32_t slot = 0; skipped && slot < edge->plan->count; slot++) {
        stinti_totals *totals = tracks[slot].totals;
        int64_t lap = edge->meters[slot].accum;
        if (!totals || !edge->meters[slot].laps) continue;
        if (edge->plan->entries[slot] == STINTI_ENTRY_wall_clock && lap >> 16 &&
            stinti_time_of_ticks(lap) > 2 * stinti_max(stinti_os_coarse_step(), STINTI_MILLISECOND))
            lap = 0;
        STINTI_STORE(totals->skipped, totals->skipped + skipped);
        STINTI_STORE(totals->extrapolated,
                     stinti_saturating_add(totals->extrapolated, stinti_saturating_multiply(lap, skipped)));
    }
}

/* The coarse clock has moved during a skipped lap. Over all such laps that is their time, however it is
 * spread among them. A long lap is known better, if the thread's last stop was just before it. */
STINTI_LOCAL void stinti_notice_lap(stinti_thread *thread, uint64_t serial, int64_t coarse_time) {
    stinti_totals *totals = thread && thread->current->serial == serial
                                ? stinti_totals_in(thread->current, STINTI_ENTRY_wall_clock)
                                : NULL;
    if (!totals) return;
    int64_t step = stinti_os_coarse_step(), now = stinti_ticks();
    if (coarse_time > step + step / 2) {
        int64_t since_stop = stinti_time_of_ticks(now - thread->last_stop);
        if (since_stop > coarse_time - step && since_stop < coarse_time + 2 * step) coarse_time = since_stop;
        STINTI_STORE(totals->longest_skipped, stinti_max(totals->longest_skipped, coarse_time));
    }
    STINTI_STORE(totals->noticed, totals->noticed + coarse_time);
    STINTI_POKE(thread->last_stop, now);
}

/* The laps that were skipped since the last measured one. */
STINTI_LOCAL int64_t stinti_pending_skips(stinti_node *node) {
    const stinti_totals *first = STINTI_LOAD(stinti_tracks_of(node)->totals);
    return first ? stinti_max(STINTI_LOAD(first->skipping) - STINTI_PEEK(node->laps_to_skip), 0) : 0;
}

/* What the skipped laps would have added, in the track's unit. They did not read the clock, so the part of a
 * measured lap that is the reading is taken off. The coarse clock overrules the measured laps where it has
 * seen more than chance explains: a step, and three standard deviations. */
STINTI_LOCAL int64_t stinti_extrapolate(const stinti_track_copy *copy, int64_t pending, bool is_wall,
                                        int64_t *skipped) {
    *skipped = pending + (copy->totals ? STINTI_LOAD(copy->totals->skipped) : 0);
    if (!*skipped || !copy->totals) return 0;
    double sum = (double)STINTI_LOAD(copy->totals->extrapolated) +
                 (double)pending * (double)stinti_mean(&copy->statistics);
    if (!is_wall) return stinti_round(sum);
    double length = stinti_tick_length(1), readings = (double)*skipped * (double)stinti_clock.reading_cost;
    double noticed = (double)STINTI_LOAD(copy->totals->noticed) / length,
           step = (double)stinti_os_coarse_step() / length, excess = noticed - sum - step;
    if (excess > 0 && excess * excess > 9 * sum * step) sum = noticed + readings / 2;
    return sum > readings ? stinti_round(sum - readings) : 0;
}

#endif
