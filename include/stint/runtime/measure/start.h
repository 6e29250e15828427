/* Starts a region, whatever the fast path could not do. */
#ifndef STINTI_RUNTIME_MEASURE_START_H
#define STINTI_RUNTIME_MEASURE_START_H

#include "../../core/timer.h"
#include "../state/reserve.h"
#include "events.h"
#include "thread_lifetime.h"
#include "usual.h"

/* The path for a label under `place`; NULL, and counted as left out, past a limit. */
STINTI_NEVER_INLINE stint_place stinti_admit(stint_place place, const char *label, uint32_t depth,
                                             uint32_t nodes) {
    int64_t limit = stinti_option_value(STINTI_OPTION_MAX_REGIONS);
    bool is_too_deep =
        stinti_max(depth, stinti_depth_of(place)) >= stinti_option_value(STINTI_OPTION_MAX_DEPTH);
    /* One path can have several nodes, under different callers and with different bundles. */
    bool is_crowded = nodes / 4 >= limit, is_full = is_crowded || stinti_path_count() >= limit;
    stint_place path =
        is_too_deep || is_crowded ? NULL : stinti_find_path(place, label, !is_full && stinti_keep_reserve());
    if (!path) stinti_omit(is_too_deep ? STINTI_TOO_DEEP : is_full ? STINTI_TOO_MANY : STINTI_NO_MEMORY);
    return path;
}

/* Gauges and per-process components have their totals from the first lap on. */
STINTI_NEVER_INLINE stinti_node *stinti_add_node(stinti_thread_state *state, const stinti_node_name *name,
                                                 stint_place path) {
    const stinti_plan *plan = name->plan;
    stinti_node *node = stinti_make_node(&state->nodes, name, path, path ? plan->count : 0);
    for (uint32_t slot = 0; node && path && slot < plan->count; slot++) {
        if (!stinti_is_other_than_wall(plan->entries[slot])) continue;
        const stinti_entry *entry = &stinti_registry.entries[plan->entries[slot]];
        if (entry->kind == STINT_COUNTER && entry->scope == STINT_THREAD) continue;
        stinti_totals *totals = stinti_totals_of(&state->nodes.arena, &stinti_tracks_of(node)[slot]);
        bool is_shared = entry->scope == STINT_PROCESS && !(node->flags & STINTI_REPEAT);
        if (!totals || (is_shared && !(totals->share = stinti_share_of(path, plan->entries[slot]))))
            node = NULL;
    }
    if (node) stinti_publish_node(&state->nodes, node);
    if (node && path) STINTI_NOTIFY(node_made, (path));
    if (!node && path) stinti_omit(STINTI_NO_MEMORY);
    return node;
}

STINTI_NEVER_INLINE stinti_node *stinti_first_visit(stinti_thread_state *state, const stinti_node_name *name,
                                                    bool is_filtered) {
    if (name->filter_generation && !is_filtered && stinti_is_filtered_out(name->label))
        return state->nodes.count < stinti_option_value(STINTI_OPTION_MAX_REGIONS)
                   ? stinti_add_node(state, name, NULL)
                   : NULL;
    int64_t before = stinti_ticks();
    stint_place path = stinti_admit(name->place, name->label, name->parent->depth, state->nodes.count);
    stinti_node *node = path ? stinti_add_node(state, name, path) : NULL;
    stinti_charge(name->parent, stinti_ticks() - before);
    return node;
}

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

STINTI_ALWAYS_INLINE stinti_lap stinti_open_node(stinti_thread_state *state, const stinti_plan *plan,
                                                 const char *label, stint_place place, bool is_filtered) {
    stinti_thread *thread = &state->thread;
    stinti_node *current = thread->current, *node;
    stinti_node_name name = {current,
                             plan,
                             label,
                             place,
                             0,
                             (uint16_t)(place == current->path ? 0 : STINTI_PLACED),
                             stinti_filter_generation()};
    if (current->plan == plan && (!name.flags || current->path->parent == place) &&
        !strcmp(current->label, label)) {
        stinti_lap nested = {current, current->serial, current->path,
                             current->serial ? STINTI_NESTED : STINTI_IGNORED, thread};
        STINTI_COUNT_UP(current->count);
        return nested;
    }
    if (!(node = stinti_guess(thread, plan)) || !stinti_is_named(node, &name)) {
        if (!(node = stinti_find_node(&state->nodes, &name)) &&
            !(node = stinti_first_visit(state, &name, is_filtered)))
            return stinti_ignored_lap();
        if (!name.flags && node->path) *thread->guess = node;
    }
    return node->path ? stinti_enter(thread, node, STINTI_MEASURED) : stinti_ignored_lap();
}

STINTI_LOCAL stinti_node *stinti_node_at(stinti_thread *thread, stinti_bundle *bundle, stint_place place,
                                         const char *label) {
    const stinti_plan *plan = STINTI_LOAD(bundle->plan);
    if (stinti_is_off(thread) || (!plan && !(plan = stinti_bind(bundle)))) return NULL;
    uint16_t flags = place == thread->current->path ? 0 : STINTI_PLACED;
    stinti_node_name name = {thread->current, plan, label, place, 0, flags, stinti_filter_generation()};
    stinti_node *node = stinti_find_node(&stinti_state_of(thread)->nodes, &name);
    if (!node) node = stinti_first_visit(stinti_state_of(thread), &name, false);
    return node && node->path ? node : NULL;
}

STINTI_LOCAL stinti_lap stinti_open_async_lap(stinti_thread_state *state, const stinti_plan *plan,
                                              const char *label) {
    stint_place path =
        stinti_is_filtered_out(label) ? NULL : stinti_admit(state->thread.current->path, label, 0, 0);
    stinti_async_lap *async = path ? stinti_new_async_lap(state) : NULL;
    if (!async) return stinti_ignored_lap();
    stinti_lap lap = {async, ++state->thread.serial, path, STINTI_IN_FLIGHT, NULL};
    STINTI_STORE(async->path, path);
    STINTI_STORE(async->plan, plan);
    if (stinti_is_watched(state)) stinti_tell_watchers(state, STINTI_START, path, NULL);
    return lap;
}

STINTI_INLINE const char *stinti_label_or_stand_in(const char *label) {
    if (STINTI_LIKELY(label)) return label;
    stinti_warn("a region's label is a null pointer; it is counted as ", "(null)", "");
    return "(null)";
}

/* The calling thread's state, which the module's fast path then knows too. */
STINTI_INLINE stinti_thread_state *stinti_state_for(stinti_module *module) {
    stinti_thread *thread = *STINTI_LOAD(module->thread_slot)();
    return stinti_state_of(STINTI_LIKELY(thread) ? thread : stinti_attach(module));
}

/* Enters the region. A lap that is to be measured is not stamped yet. */
STINTI_HOT stinti_lap stinti_open_lap(stinti_thread_state *state, const stinti_request *request) {
    if (!state) return stinti_is_on() ? stinti_omit(STINTI_NO_MEMORY) : stinti_ignored_lap();
    if (stinti_is_off(&state->thread)) return stinti_ignored_lap();
    const stinti_plan *plan = STINTI_LOAD(request->bundle->plan);
    if (!plan && !(plan = stinti_bind(request->bundle))) return stinti_omit(STINTI_NO_MEMORY);
    if (!stinti_has_begun()) stinti_tell_first_region();
    const char *label = stinti_label_or_stand_in(request->label);
    bool is_filtered = request->kind == STINTI_FILTERED;
    if (STINTI_PEEK(stinti_features.is_starting_hooked))
        STINTI_NOTIFY(starting, (&state->thread, request->kind));
    if (request->kind == STINTI_ASYNC) return stinti_open_async_lap(state, plan, label);
    stint_place place = request->kind == STINTI_AT_PLACE ? request->place : state->thread.current->path;
    stinti_lap lap = stinti_open_node(state, plan, label, place, is_filtered);
    if (lap.state == STINTI_MEASURED && (request->kind == STINTI_EVERY || request->every)) {
        stinti_node *node = (stinti_node *)lap.owner;
        lap.state = node->laps_to_skip ? STINTI_SKIPPED : STINTI_MEASURED_FOR_MANY;
        if (lap.state == STINTI_SKIPPED) {
            STINTI_POKE(node->laps_to_skip, node->laps_to_skip - 1);
            stinti_stamp(&lap, STINT_UNAVAILABLE);
        } else {
            stinti_plan_skips(state, node, request->every);
        }
    }
    if (lap.path && stinti_is_watched(state)) stinti_tell_watchers(state, STINTI_START, lap.path, NULL);
    return lap;
}

STINTI_HOT stinti_lap stinti_open(stinti_bundle *bundle, const char *label) {
    stinti_request request = {bundle, label, STINTI_HERE, NULL, 0};
    return stinti_open_lap(stinti_state_for(bundle->module), &request);
}

STINTI_ALWAYS_INLINE bool stinti_is_measured(const stinti_lap *lap) {
    return lap->state == STINTI_MEASURED || lap->state == STINTI_MEASURED_FOR_MANY ||
           lap->state == STINTI_IN_FLIGHT;
}

STINTI_HOT void stinti_start(const stinti_request *request, stinti_lap *lap, stint_meter *meters) {
    stinti_thread_state *state = stinti_state_for(request->bundle->module);
    stinti_node *expected = request->kind == STINTI_HERE
                                ? stinti_expected((stinti_thread *)state, request->bundle, request->label)
                                : NULL;
    *lap =
        expected ? stinti_enter(&state->thread, expected, STINTI_MEASURED) : stinti_open_lap(state, request);
    int64_t now = expected && stinti_is_usual(state, expected) ? stinti_start_usual(state, expected, meters)
                                                               : STINT_UNAVAILABLE;
    if (now != STINT_UNAVAILABLE) {
        stinti_stamp(lap, now);
        return;
    }
    if (!stinti_is_measured(lap)) {
        stinti_leave_unmeasured(meters, request->bundle->count);
        return;
    }
    bool is_async = lap->state == STINTI_IN_FLIGHT;
    stinti_edge edge = {state,
                        request->bundle,
                        STINTI_PEEK(request->bundle->plan),
                        meters,
                        is_async ? NULL : (stinti_node *)lap->owner,
                        is_async ? lap->path : NULL,
                        !is_async,
                        false};
    now = stinti_start_meters(&edge);
    if (is_async) {
        STINTI_STORE(((stinti_async_lap *)lap->owner)->started, now);
        STINTI_STORE(((stinti_async_lap *)lap->owner)->serial, lap->serial);
    } else {
        stinti_stamp(lap, now);
    }
}

#endif
