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

STINTI_NEVER_INLINE void stinti_spill_as(stinti_thread *thread, stinti_track *track, int64_t lap,
                                         stint_kind kind) {
    stinti_drain(&stinti_state_of(thread)->nodes.arena, track, lap, kind);
}

STINTI_LOCAL void stinti_spill(stinti_thread *thread, stinti_track *track, int64_t lap) {
    stinti_spill_as(thread, track, lap, STINT_COUNTER);
}

STINTI_INLINE bool stinti_has_value(const stint_meter *meter) {
    return !(meter->stinti_state & STINTI_NO_VALUE) && meter->value != STINT_UNAVAILABLE;
}

/* Gives the highest reading of this one action, apart from the meter's earlier ones. */
STINTI_HOT int64_t stinti_act(const stinti_edge *edge, uint32_t slot, stinti_action action) {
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

STINTI_HOT void stinti_pass_on_reading(const stinti_edge *edge, uint32_t entry, int64_t reading,
                                       bool is_sample, bool is_watermark) {
    if (edge->node) stinti_raise_peaks(stinti_totals_in(edge->node, entry), reading, is_sample);
    if (edge->in_flight && stinti_registry.entries[entry].scope == STINT_PROCESS) {
        stinti_share *share = stinti_share_of(edge->in_flight, entry);
        if (share) stinti_raise(&share->peak, reading);
        if (share && is_sample) STINTI_ADD(share->samples, 1);
        if (!is_watermark) stinti_raise_shares(edge->in_flight->parent, entry, reading);
    }
    /* A watermark's peak may be older than the regions around it, which have their own. */
    if (is_watermark || !edge->node) return;
    if (edge->node->flags & STINTI_PLACED && stinti_registry.entries[entry].scope == STINT_PROCESS)
        stinti_raise_shares(edge->node->path->parent, entry, reading);
    stinti_spread_reading(edge->node->parent, entry, reading, false);
}

STINTI_INLINE void stinti_leave_share(stinti_totals *totals, stint_kind kind, int64_t reading) {
    if (!totals || !totals->is_in_share) return;
    totals->is_in_share = false;
    stinti_share_edge(totals->share, kind, reading, -1);
}

STINTI_INLINE void stinti_start_meter(const stinti_edge *edge, uint32_t slot, uint32_t entry) {
    const stinti_entry *about = &stinti_registry.entries[entry];
    const stint_meter *meter = &edge->meters[slot];
    int64_t reading = stinti_act(edge, slot, STINTI_START);
    stinti_totals *totals = edge->node ? stinti_tracks_of(edge->node)[slot].totals : NULL;
    if (totals) {
        STINTI_STORE(totals->lap_peak, about->kind == STINT_GAUGE ? reading : STINT_UNAVAILABLE);
        STINTI_STORE(totals->epoch, meter->stinti_epoch);
    }
    if (!stinti_has_value(meter)) return;
    if (about->scope == STINT_PROCESS) {
        stinti_share *share = totals            ? totals->share
                              : edge->in_flight ? stinti_share_of(edge->in_flight, entry)
                                                : NULL;
        if (share) stinti_share_edge(share, about->kind, meter->value, 1);
        if (share && totals) totals->is_in_share = true;
        if (share && !totals && about->kind == STINT_GAUGE) stinti_watch_share(share);
    }
    if (about->kind == STINT_GAUGE) stinti_pass_on_reading(edge, entry, reading, false, false);
}

STINTI_INLINE void stinti_stop_meter(const stinti_edge *edge, uint32_t slot, uint32_t entry) {
    const stinti_entry *about = &stinti_registry.entries[entry];
    stint_meter *meter = &edge->meters[slot];
    if (edge->has_moved && about->scope == STINT_THREAD) stinti_leave_unmeasured(meter, 1);
    if (!stinti_has_value(meter)) return;
    bool is_watermark = meter->stinti_epoch;
    int64_t first = meter->value, reading = stinti_act(edge, slot, STINTI_STOP);
    int64_t last =
        stinti_has_value(meter) ? (int64_t)((uint64_t)first + (uint64_t)meter->accum) : STINT_UNAVAILABLE;
    stinti_totals *totals = edge->node ? stinti_tracks_of(edge->node)[slot].totals : NULL;
    if (about->kind == STINT_GAUGE) {
        stinti_pass_on_reading(edge, entry, reading, false, is_watermark);
        if (totals) stinti_raise(&totals->peak, meter->peak);
        if (totals && edge->is_open) meter->peak = stinti_max(meter->peak, STINTI_LOAD(totals->lap_peak));
    }
    stinti_share *share =
        edge->in_flight && about->scope == STINT_PROCESS ? stinti_share_of(edge->in_flight, entry) : NULL;
    if (share) stinti_share_edge(share, about->kind, last, -1);
    if (edge->is_open) stinti_leave_share(totals, about->kind, last);
}

STINTI_INLINE bool stinti_is_other_than_wall(uint32_t entry) {
    return entry != STINTI_ENTRY_wall_clock && entry != STINTI_NO_SLOT;
}

/* Takes the readings that the usual components share, from as few calls deep as can be. CPU time is read next
 * to the region, so that it holds as little of the other's cost as the wall clock does. */
STINTI_HOT void stinti_begin_edge(const stinti_edge *edge, bool is_start) {
    stinti_sources *sources = &edge->state->sources;
    sources->edge = STINTI_IN_EDGE;
    for (int turn = 0; turn < 2; turn++) {
        stinti_os_usage usage;
        stinti_os_sizes sizes;
        if (turn == is_start && edge->plan->shared_readings & STINTI_HAS_PROCESS_USAGE)
            stinti_usage_now(sources, STINT_PROCESS, &usage);
        if (turn != is_start && edge->plan->shared_readings & STINTI_HAS_SIZES)
            stinti_sizes_now(sources, &sizes);
    }
}

/* The first laps of each region are timed, and a few after that, for the estimate of stint's own cost. */
STINTI_INLINE bool stinti_times_edge(const stinti_edge *edge) {
    return !edge->plan->is_timer &&
           (edge->state->thread.serial % 64 == 0 || (edge->node && edge->node->count < 4));
}

STINTI_INLINE void stinti_note_edge_cost(const stinti_edge *edge, int64_t ticks) {
    stinti_plan *plan = (stinti_plan *)(uintptr_t)edge->plan;
    int64_t least = STINTI_PEEK(plan->edge_ticks);
    if (!least) STINTI_POKE(plan->first_edge_ticks, ticks);
    if (!least || ticks < least) STINTI_POKE(plan->edge_ticks, stinti_max(ticks, 1));
}

/* The wall clock starts last, so that the others' cost stays out of it. Gives its reading. */
STINTI_HOT int64_t stinti_start_meters(const stinti_edge *edge) {
    const stinti_plan *plan = edge->plan;
    bool is_timed = stinti_times_edge(edge);
    int64_t before = is_timed ? stinti_ticks() : 0;
    memset(edge->meters, 0, plan->count * sizeof *edge->meters);
    stinti_begin_edge(edge, true);
    for (uint32_t slot = 0; slot < plan->count; slot++) {
        if (plan->entries[slot] == STINTI_NO_SLOT) stinti_leave_unmeasured(&edge->meters[slot], 1);
        if (stinti_is_other_than_wall(plan->entries[slot]))
            stinti_start_meter(edge, slot, plan->entries[slot]);
    }
    edge->state->sources.edge = 0;
    int64_t now = stinti_ticks();
    if (is_timed) stinti_note_edge_cost(edge, now - before);
    if (plan->slots[STINTI_ENTRY_wall_clock] != STINTI_NO_SLOT)
        stinti_meter_start(&edge->meters[plan->slots[STINTI_ENTRY_wall_clock]], STINT_COUNTER, now);
    return now;
}

STINTI_NEVER_INLINE void stinti_sample_meters(const stinti_edge *edge) {
    edge->state->sources.edge = STINTI_IN_EDGE;
    for (uint32_t slot = 0; slot < edge->plan->count; slot++) {
        uint32_t entry = edge->plan->entries[slot];
        if (!stinti_is_other_than_wall(entry) || !stinti_has_value(&edge->meters[slot])) continue;
        if (edge->has_moved && stinti_registry.entries[entry].scope == STINT_THREAD) continue;
        int64_t reading = stinti_act(edge, slot, STINTI_SAMPLE);
        if (reading != STINT_UNAVAILABLE)
            stinti_pass_on_reading(edge, entry, reading, true, edge->meters[slot].stinti_epoch);
    }
    edge->state->sources.edge = 0;
}

/* `now` was read before anything else. The lap also stands for `skipped` others. Gives the resident size, if
 * that was read. */
STINTI_HOT int64_t stinti_stop_meters(const stinti_edge *edge, int64_t now, int64_t skipped) {
    stinti_sources *sources = &edge->state->sources;
    stinti_begin_edge(edge, false);
    for (uint32_t slot = edge->plan->count; slot--;) {
        uint32_t entry = edge->plan->entries[slot];
        stint_meter *meter = &edge->meters[slot];
        if (entry == STINTI_ENTRY_wall_clock) stinti_meter_stop(meter, STINT_COUNTER, now);
        if (stinti_is_other_than_wall(entry)) stinti_stop_meter(edge, slot, entry);
        if (!edge->node || !stinti_has_value(meter)) continue;
        stinti_track *track = &stinti_tracks_of(edge->node)[slot];
        if (!stinti_enqueue(track, meter->accum))
            stinti_spill_as(&edge->state->thread, track, meter->accum, stinti_registry.entries[entry].kind);
        if (!skipped || !track->totals) continue;
        STINTI_STORE(track->totals->skipped, track->totals->skipped + skipped);
        STINTI_STORE(track->totals->extrapolated,
                     stinti_saturating_add(track->totals->extrapolated,
                                           stinti_saturating_multiply(meter->accum, skipped)));
    }
    int64_t resident = sources->edge & STINTI_HAS_SIZES ? sources->sizes.resident : STINT_UNAVAILABLE;
    sources->edge = 0;
    if (stinti_times_edge(edge)) stinti_note_edge_cost(edge, stinti_ticks() - now);
    return resident;
}

#endif
