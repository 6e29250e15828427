/* The start and stop of a usual bundle: wall_clock, and otherwise only components that come from the shared
 * readings. The loop of meters.h is unrolled here over the table of built-in components, so that
 * the compiler knows each one's kind and reader. Whatever is out of the ordinary is left to that loop. */
#ifndef STINTI_RUNTIME_MEASURE_USUAL_H
#define STINTI_RUNTIME_MEASURE_USUAL_H

#include "meters.h"

#define STINTI_READ_USUAL(label, kind, scope, unit, shared, ...)                            \
    if ((shared) != 0 && plan->slots[STINTI_ENTRY_##label] != STINTI_NO_SLOT &&             \
        (levels[STINTI_ENTRY_##label] = stinti_read_##label(sources)) == STINT_UNAVAILABLE) \
        has_all = false;

/* Says whether every component has its reading. */
STINTI_HOT bool stinti_read_usual(stinti_sources *sources, const stinti_plan *plan, bool is_start,
                                  int64_t *levels) {
    bool has_all = true;
    stinti_begin_edge(sources, plan->shared_readings, is_start);
    STINTI_EACH_BUILT_IN(STINTI_READ_USUAL)
    sources->edge = 0;
    return has_all;
}

STINTI_ALWAYS_INLINE void stinti_start_usual_meter(stinti_node *node, stint_meter *meters, uint32_t entry,
                                                   stint_kind kind, const int64_t *levels) {
    size_t slot = node->plan->slots[entry];
    if (slot == STINTI_NO_SLOT) return;
    stinti_edge_reading reading = {levels[entry], levels[entry]};
    if (reading.level == STINT_UNAVAILABLE) __builtin_unreachable();
    stinti_meter_reset(&meters[slot], 0, 0);
    stinti_meter_start(&meters[slot], kind, reading.level);
    stinti_open_totals(node, stinti_tracks_of(node)[slot].totals, entry, kind, reading, 0);
}

STINTI_ALWAYS_INLINE void stinti_stop_usual_meter(stinti_thread_state *state, stinti_node *node,
                                                  stint_meter *meters, uint32_t entry, stint_kind kind,
                                                  const int64_t *levels) {
    size_t slot = node->plan->slots[entry];
    if (slot == STINTI_NO_SLOT) return;
    stint_meter *meter = &meters[slot];
    stinti_track *track = &stinti_tracks_of(node)[slot];
    if (STINTI_UNLIKELY(meter->stinti_state & STINTI_NO_VALUE)) return;
    stinti_edge_reading reading = {levels[entry], levels[entry]};
    if (reading.level == STINT_UNAVAILABLE) __builtin_unreachable();
    int64_t lap = stinti_lap_between(kind, meter->value, reading.level);
    if (kind == STINT_GAUGE) meter->peak = stinti_max(meter->peak, reading.level);
    stinti_meter_add_lap(meter, lap);
    stinti_close_totals(node, track->totals, entry, kind, reading, meter, false);
    stinti_keep_in_track(state, track, meter->accum, kind);
}

#define STINTI_START_USUAL(label, kind, scope, unit, shared, ...) \
    if ((shared) != 0) stinti_start_usual_meter(node, meters, STINTI_ENTRY_##label, kind, levels);
#define STINTI_STOP_USUAL(label, kind, scope, unit, shared, ...) \
    if ((shared) != 0) stinti_stop_usual_meter(state, node, meters, STINTI_ENTRY_##label, kind, levels);

STINTI_ALWAYS_INLINE bool stinti_is_usual(const stinti_thread_state *state, const stinti_node *node) {
    return node->plan->is_usual && !stinti_is_turn_to_time(state, node);
}

/* As stinti_start_meters; or gives STINT_UNAVAILABLE, and has done nothing. */
STINTI_ALWAYS_INLINE int64_t stinti_start_usual(stinti_thread_state *state, stinti_node *node,
                                                stint_meter *meters) {
    int64_t levels[STINTI_BUILT_INS];
    if (!stinti_read_usual(&state->sources, node->plan, true, levels)) return STINT_UNAVAILABLE;
    STINTI_EACH_BUILT_IN(STINTI_START_USUAL)
    stint_meter *wall = &meters[node->plan->slots[STINTI_ENTRY_wall_clock]];
    int64_t now = stinti_ticks();
    stinti_meter_reset(wall, now, STINTI_RUNNING | STINTI_WAS_STARTED);
    return now;
}

/* As stinti_stop_meters for the innermost lap; or says no, and has done nothing. */
STINTI_ALWAYS_INLINE bool stinti_stop_usual(stinti_thread_state *state, stinti_node *node,
                                            stint_meter *meters, int64_t now) {
    int64_t levels[STINTI_BUILT_INS];
    if (!stinti_read_usual(&state->sources, node->plan, false, levels)) return false;
    STINTI_STORE(node->serial, 0);
    STINTI_EACH_BUILT_IN(STINTI_STOP_USUAL)
    size_t slot = node->plan->slots[STINTI_ENTRY_wall_clock];
    int64_t lap = stinti_lap_between(STINT_COUNTER, meters[slot].value, now);
    stinti_meter_add_lap(&meters[slot], lap);
    stinti_keep_in_track(state, &stinti_tracks_of(node)[slot], meters[slot].accum, STINT_COUNTER);
    return true;
}

#endif
