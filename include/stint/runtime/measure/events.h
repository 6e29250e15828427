/* Tells the features what regions do. They may use floating point, whose flags are the program's. */
#ifndef STINTI_RUNTIME_MEASURE_EVENTS_H
#define STINTI_RUNTIME_MEASURE_EVENTS_H

#include "../../base/float_state.h"
#include "../state/threads.h"

STINTI_ALWAYS_INLINE bool stinti_is_watched(const stinti_thread_state *state) {
    return STINTI_UNLIKELY(STINTI_PEEK(state->thread.detours) & STINTI_WATCHING);
}

STINTI_NEVER_INLINE void stinti_tell_first_region(void) {
    if (STINTI_EXCHANGE(stinti_threads.has_begun, 1)) return;
    stinti_float_state saved = stinti_save_float_state();
    STINTI_NOTIFY(first_region, ());
    stinti_restore_float_state(saved);
}

STINTI_NEVER_INLINE void stinti_tell_watchers(stinti_thread_state *state, stinti_action action,
                                              stint_place path, const stinti_ended_lap *lap) {
    if (!stinti_is_watched(state)) return;
    stinti_float_state saved = stinti_save_float_state();
    if (action == STINTI_START) STINTI_NOTIFY(started, (&state->thread, path));
    if (action == STINTI_SAMPLE) STINTI_NOTIFY(sampled, (&state->thread, path));
    if (action == STINTI_STOP) STINTI_NOTIFY(stopped, (&state->thread, lap));
    stinti_restore_float_state(saved);
}

STINTI_NEVER_INLINE void stinti_do_upkeep(stinti_thread_state *state, const stinti_node *node,
                                          const stinti_ended_lap *lap) {
    stinti_float_state saved = stinti_save_float_state();
    int64_t due = INT64_MAX;
    STINTI_EACH_HOOK (hooks, upkeep) due = stinti_min(due, hooks->upkeep(&state->thread, node, lap));
    state->thread.upkeep_due = due;
    stinti_restore_float_state(saved);
}

#endif
