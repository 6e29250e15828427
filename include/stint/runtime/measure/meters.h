/* Starts, samples and stops the meters of a handle, and carries what they read into the tree. */
#ifndef STINTI_RUNTIME_MEASURE_METERS_H
#define STINTI_RUNTIME_MEASURE_METERS_H

#include "gauges.h"

/* One start, sample or stop. */
typedef struct {
    stinti_thread_state *state;
    const stinti_bundle *bundle;
    const stinti_plan *plan;
    stint_meter *meters;
    stinti_node *node;     /* where the lap is kept; NULL while it is in flight */
    stint_place in_flight; /* the path of an asynchronous lap */
    bool is_open;          /* it is the lap that the node has open, and neither stranded nor asynchronous */
    bool has_moved;        /* it started on another thread */
} stinti_edge;

STINTI_HOT void stinti_spill(stinti_thread *thread, stinti_track *track, int64_t lap) {
    stinti_drain(&stinti_state_of(thread)->nodes.arena, track, lap, STINT_COUNTER);
}

STINTI_INLINE bool stinti_has_value(const stint_meter *meter) {
    return !(meter->stinti_state & STINTI_NO_VALUE) && meter->value != STINT_UNAVAILABLE;
}

/* Gives the highest reading of this one action, apart from the meter's earlier ones. */
STINTI_ALWAYS_INLINE int64_t stinti_act(const stinti_edge *edge, uint32_t slot, stinti_action action) {
    stinti_entry *entry = &stinti_registry.entries[edge->plan->entries[slot]];
    stinti_remark *remark = &edge->state->sources.remark, none = {NULL, 0, 0};
    stint_meter *meter = &edge->meters[slot];
    int64_t earlier = action == STINTI_START ? STINT_UNAVAILABLE : meter->peak, highest = STINT_UNAVAILABLE;
    bool is_gauge = entry->kind == STINT_GAUGE;
    *remark = none;
    if (is_gauge) meter->peak = STINT_UNAVAILABLE;
    stinti_act_on(edge->plan->entries[slot], edge->bundle->components ? edge->bundle->components[slot] : NULL,
                  &edge->state->sources, meter, action);
    if (is_gauge) {
        highest = meter->peak;
        meter->peak = stinti_max(earlier, highest);
    }
    bool has_worked = stinti_has_value(meter);
    if (!has_worked || remark->text) stinti_keep_remark(entry, *remark, !has_worked);
    if (has_worked && !STINTI_PEEK(entry->has_worked)) STINTI_STORE(entry->has_worked, true);
    return highest;
}

STINTI_NEVER_INLINE void stinti_pass_on_reading(const stinti_edge *edge, uint32_t entry, int64_t reading,
                                                bool is_sample, bool is_watermark) {
    if (edge->node) stinti_raise_peaks(stinti_totals_in(edge->node, entry), reading, is_sample);
    if (edge->in_flight && stinti_registry.entries[entry].scope == STINT_PROCESS) {
        stinti_share *share = stinti_share_of(edge->in_flight, entry);
        if (share) stinti_raise(&share->peak, reading);
        if (share && is_sample) STINTI_ADD(share->samples, 1);
        if (!is_watermark) stinti_raise_shares(edge->in_flight->parent, entry, reading);
    }
    /* A watermark's peak may be older than the regions around it, which have their own. */
    if (!is_watermark && edge->node) stinti_spread_around(edge->node, entry, reading);
}

STINTI_LOCAL void stinti_leave_share(stinti_totals *totals, stint_kind kind, int64_t reading) {
    if (!totals || !totals->is_in_share) return;
    totals->is_in_share = false;
    stinti_share_edge(totals->share, kind, reading, -1);
}

/* What a start or stop has read of one component. */
typedef struct {
    int64_t level;   /* the reading itself; STINT_UNAVAILABLE if there was none */
    int64_t highest; /* of a gauge, during this one action */
} stinti_edge_reading;

STINTI_NEVER_INLINE void stinti_start_in_flight(const stinti_edge *edge, uint32_t entry,
                                                stinti_edge_reading reading) {
    const stinti_entry *about = &stinti_registry.entries[entry];
    stinti_share *share = about->scope == STINT_PROCESS ? stinti_share_of(edge->in_flight, entry) : NULL;
    if (share) stinti_share_edge(share, about->kind, reading.level, 1);
    if (about->kind != STINT_GAUGE) return;
    if (share) stinti_watch_share(share);
    stinti_pass_on_reading(edge, entry, reading.highest, false, false);
}

STINTI_ALWAYS_INLINE void stinti_note_other_threads(stinti_share *share) {
    if (!STINTI_PEEK(share->has_other_threads) && stinti_has_several_threads())
        STINTI_POKE(share->has_other_threads, true);
}

/* For a lap that is asynchronous, or that an outer region has stranded. */
STINTI_NEVER_INLINE void stinti_stop_out_of_turn(const stinti_edge *edge, uint32_t entry,
                                                 stinti_edge_reading reading, const stint_meter *meter,
                                                 bool is_watermark) {
    const stinti_entry *about = &stinti_registry.entries[entry];
    stinti_totals *totals = edge->node ? stinti_totals_in(edge->node, entry) : NULL;
    if (about->kind == STINT_GAUGE) stinti_pass_on_reading(edge, entry, reading.highest, false, is_watermark);
    if (about->kind == STINT_GAUGE && totals) stinti_raise(&totals->peak, meter->peak);
    stinti_share *share =
        edge->in_flight && about->scope == STINT_PROCESS ? stinti_share_of(edge->in_flight, entry) : NULL;
    if (share) stinti_share_edge(share, about->kind, reading.level, -1);
    if (share && about->kind == STINT_GAUGE && meter->accum) stinti_note_other_threads(share);
}

/* These two are for the lap that a node has open, once its meter has the reading. */

STINTI_ALWAYS_INLINE void stinti_open_totals(stinti_node *node, stinti_totals *totals, uint32_t entry,
                                             stint_kind kind, stinti_edge_reading reading, uint64_t epoch) {
    if (kind == STINT_GAUGE) {
        STINTI_STORE(totals->lap_peak, reading.highest);
        STINTI_STORE(totals->epoch, epoch);
    }
    if (reading.level == STINT_UNAVAILABLE) return;
    if (totals->share) {
        stinti_cross_share(totals->share, kind, reading.level, 1);
        totals->is_in_share = true;
    }
    if (kind != STINT_GAUGE) return;
    stinti_raise(&totals->peak, reading.highest);
    stinti_tell_regions_around(node, entry, reading.highest);
}

STINTI_ALWAYS_INLINE void stinti_close_totals(stinti_node *node, stinti_totals *totals, uint32_t entry,
                                              stint_kind kind, stinti_edge_reading reading,
                                              stint_meter *meter, bool is_watermark) {
    if (kind == STINT_GAUGE) {
        if (!is_watermark) stinti_tell_regions_around(node, entry, reading.highest);
        stinti_raise(&totals->peak, meter->peak);
        meter->peak = stinti_max(meter->peak, STINTI_LOAD(totals->lap_peak));
    }
    if (!totals->is_in_share) return;
    totals->is_in_share = false;
    stinti_cross_share(totals->share, kind, reading.level, -1);
    if (kind == STINT_GAUGE && meter->accum) stinti_note_other_threads(totals->share);
}

STINTI_ALWAYS_INLINE void stinti_keep_in_track(stinti_thread_state *state, stinti_track *track, int64_t lap,
                                               stint_kind kind) {
    if (!stinti_enqueue(track, lap)) stinti_drain(&state->nodes.arena, track, lap, kind);
}

STINTI_ALWAYS_INLINE void stinti_start_meter(const stinti_edge *edge, uint32_t slot, uint32_t entry,
                                             stint_meter *meter) {
    stinti_meter_reset(meter, 0, 0);
    stinti_edge_reading reading = {STINT_UNAVAILABLE, stinti_act(edge, slot, STINTI_START)};
    if (stinti_has_value(meter)) reading.level = meter->value;
    stinti_totals *totals = edge->node ? stinti_tracks_of(edge->node)[slot].totals : NULL;
    if (totals)
        stinti_open_totals(edge->node, totals, entry, stinti_registry.entries[entry].kind, reading,
                           meter->stinti_epoch);
    if (!edge->node && reading.level != STINT_UNAVAILABLE) stinti_start_in_flight(edge, entry, reading);
}

/* Says whether the meter has a lap. */
STINTI_ALWAYS_INLINE bool stinti_stop_meter(const stinti_edge *edge, uint32_t slot, uint32_t entry,
                                            stint_meter *meter) {
    if (!stinti_has_value(meter)) return false;
    const stinti_entry *about = &stinti_registry.entries[entry];
    if (STINTI_UNLIKELY(edge->has_moved) && about->scope == STINT_THREAD) {
        stinti_leave_unmeasured(meter, 1);
        return false;
    }
    uint64_t first = (uint64_t)meter->value;
    bool is_watermark = meter->stinti_epoch;
    stinti_edge_reading reading = {STINT_UNAVAILABLE, stinti_act(edge, slot, STINTI_STOP)};
    if (stinti_has_value(meter)) reading.level = (int64_t)(first + (uint64_t)meter->accum);
    stinti_totals *totals = edge->is_open ? stinti_tracks_of(edge->node)[slot].totals : NULL;
    if (totals) stinti_close_totals(edge->node, totals, entry, about->kind, reading, meter, is_watermark);
    if (STINTI_UNLIKELY(!edge->is_open)) stinti_stop_out_of_turn(edge, entry, reading, meter, is_watermark);
    return reading.level != STINT_UNAVAILABLE;
}

STINTI_LOCAL bool stinti_is_other_than_wall(uint32_t entry) {
    return entry != STINTI_ENTRY_wall_clock && entry != STINTI_NO_SLOT;
}

/* Takes the readings that the usual components share. CPU time is read next to the region, so that it holds
 * as little of the other's cost as the wall clock does. */
STINTI_ALWAYS_INLINE void stinti_begin_edge(stinti_sources *sources, unsigned readings, bool is_start) {
    sources->edge = STINTI_IN_EDGE;
    if (is_start && readings & STINTI_HAS_SIZES) stinti_renew_sizes(sources);
    if (readings & STINTI_HAS_PROCESS_USAGE) stinti_renew_usage(sources, STINT_PROCESS);
    if (!is_start && readings & STINTI_HAS_SIZES) stinti_renew_sizes(sources);
}

/* The first laps of each region are timed, and a few after that, for the estimate of stint's own cost. */
STINTI_ALWAYS_INLINE bool stinti_is_turn_to_time(const stinti_thread_state *state, const stinti_node *node) {
    return state->thread.serial % 1024 == 0 || (node && node->count < 4);
}

STINTI_INLINE bool stinti_times_edge(const stinti_edge *edge) {
    return !edge->plan->is_timer && stinti_is_turn_to_time(edge->state, edge->node);
}

/* Waiting is a cost too, but one interruption among few samples must not stand for all edges. */
STINTI_LOCAL void stinti_note_edge_cost(const stinti_edge *edge, int64_t ticks) {
    stinti_plan *plan = (stinti_plan *)(uintptr_t)edge->plan;
    int64_t least = STINTI_PEEK(plan->least_edge_ticks);
    if (!least || ticks < least) STINTI_POKE(plan->least_edge_ticks, stinti_max(ticks, 1));
    if (!least)
        STINTI_POKE(plan->first_edge_ticks, ticks);
    else
        STINTI_ADD(plan->edge_ticks, stinti_min(ticks, least * (STINTI_ADD(plan->timed_edges, 1) + 2)));
}

/* The wall clock starts last, so that the others' cost stays out of it. Gives its reading. */
STINTI_WARM int64_t stinti_start_meters(const stinti_edge *edge) {
    const stinti_plan *plan = edge->plan;
    bool is_timed = stinti_times_edge(edge);
    int64_t before = is_timed ? stinti_ticks() : 0;
    stinti_begin_edge(&edge->state->sources, plan->shared_readings, true);
    stint_meter *meter = edge->meters;
    for (uint32_t slot = 0, count = plan->count; slot < count; slot++, meter++) {
        uint32_t entry = plan->entries[slot];
        if (STINTI_UNLIKELY(entry == STINTI_NO_SLOT))
            stinti_leave_unmeasured(meter, 1);
        else if (entry != STINTI_ENTRY_wall_clock)
            stinti_start_meter(edge, slot, entry, meter);
    }
    edge->state->sources.edge = 0;
    int64_t now = stinti_ticks();
    if (is_timed) stinti_note_edge_cost(edge, now - before);
    if (plan->slots[STINTI_ENTRY_wall_clock] != STINTI_NO_SLOT)
        stinti_meter_reset(&edge->meters[plan->slots[STINTI_ENTRY_wall_clock]], now,
                           STINTI_RUNNING | STINTI_WAS_STARTED);
    return now;
}

STINTI_WARM int64_t stinti_sample_meter(const stinti_edge *edge, uint32_t slot) {
    return stinti_act(edge, slot, STINTI_SAMPLE);
}

STINTI_NEVER_INLINE void stinti_sample_meters(const stinti_edge *edge) {
    edge->state->sources.edge = STINTI_IN_EDGE;
    for (uint32_t slot = 0; slot < edge->plan->count; slot++) {
        uint32_t entry = edge->plan->entries[slot];
        if (!stinti_is_other_than_wall(entry) || !stinti_has_value(&edge->meters[slot])) continue;
        if (edge->has_moved && stinti_registry.entries[entry].scope == STINT_THREAD) continue;
        int64_t reading = stinti_sample_meter(edge, slot);
        if (reading != STINT_UNAVAILABLE)
            stinti_pass_on_reading(edge, entry, reading, true, edge->meters[slot].stinti_epoch);
    }
    edge->state->sources.edge = 0;
}

STINTI_NEVER_INLINE void stinti_stand_for_skipped(stinti_totals *totals, int64_t lap, int64_t skipped) {
    if (!totals) return;
    STINTI_STORE(totals->skipped, totals->skipped + skipped);
    STINTI_STORE(totals->extrapolated,
                 stinti_saturating_add(totals->extrapolated, stinti_saturating_multiply(lap, skipped)));
}

/* `now` was read before anything else. The lap also stands for `skipped` others. Gives the resident size, if
 * that was read. */
STINTI_WARM int64_t stinti_stop_meters(const stinti_edge *edge, int64_t now, int64_t skipped) {
    stinti_sources *sources = &edge->state->sources;
    const stinti_plan *plan = edge->plan;
    stinti_track *tracks = edge->node ? stinti_tracks_of(edge->node) : NULL;
    stinti_begin_edge(sources, plan->shared_readings, false);
    for (uint32_t slot = plan->count; slot--;) {
        uint32_t entry = plan->entries[slot];

        stint_meter *meter = &edge->meters[slot];
        if (entry == STINTI_ENTRY_wall_clock)
            stinti_meter_add_lap(meter, stinti_lap_between(STINT_COUNTER, meter->value, now));
        else if (!stinti_stop_meter(edge, slot, entry, meter))
            continue;
        if (STINTI_UNLIKELY(!tracks)) continue;
        stinti_keep_in_track(edge->state, &tracks[slot], meter->accum, stinti_registry.entries[entry].kind);
        if (STINTI_UNLIKELY(skipped)) stinti_stand_for_skipped(tracks[slot].totals, meter->accum, skipped);
    }
    int64_t resident = sources->edge & STINTI_HAS_SIZES ? sources->sizes.resident : STINT_UNAVAILABLE;
    sources->edge = 0;
    if (stinti_times_edge(edge)) stinti_note_edge_cost(edge, stinti_ticks() - now);
    return resident;
}

#endif
