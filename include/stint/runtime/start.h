/* Starts a region, whatever the fast path could not do. */
#ifndef STINTI_RUNTIME_START_H
#define STINTI_RUNTIME_START_H

#include "../core/timer.h"
#include "threads.h"

STINTI_NEVER_INLINE void stinti_begin_measuring(void) {
    if (STINTI_EXCHANGE(stinti_phases.has_begun, 1)) return;
    stinti_begin_phases();
    stinti_watch_signals();
    stinti_start_background();
    if (stinti_option_value(STINTI_CHECKPOINT) && !stinti_has_output_file())
        stinti_warn("option checkpoint does nothing until the option output (STINT_OUTPUT) names a file",
                    NULL, "");
}

/* The path for a label under `place`; NULL, and counted as left out, past a limit. */
STINTI_NEVER_INLINE stint_place stinti_admit(stint_place place, const char *label, uint32_t depth,
                                             uint32_t nodes) {
    int64_t limit = stinti_option_value(STINTI_MAX_REGIONS);
    bool is_too_deep = stinti_max(depth, stinti_depth_of(place)) >= stinti_option_value(STINTI_MAX_DEPTH);
    /* One path can have several nodes, under different callers and with different bundles. */
    bool is_crowded = nodes / 4 >= limit, is_full = is_crowded || stinti_path_count() >= limit;
    stint_place path =
        is_too_deep || is_crowded ? NULL : stinti_find_path(place, label, !is_full && stinti_keep_reserve());
    if (!path) stinti_omit(is_too_deep ? STINTI_TOO_DEEP : is_full ? STINTI_TOO_MANY : STINTI_NO_MEMORY);
    return path;
}

/* Gauges and per-process components have their totals from the first lap on. */
STINTI_NEVER_INLINE stinti_node *stinti_add_node(stinti_seat *seat, const stinti_node_name *name,
                                                 stint_place path) {
    const stinti_plan *plan = name->plan;
    stinti_node *node = stinti_make_node(&seat->nodes, name, path, path ? plan->count : 0);
    for (uint32_t slot = 0; node && path && slot < plan->count; slot++) {
        if (!stinti_is_other_than_wall(plan->entries[slot])) continue;
        const stinti_entry *entry = &stinti_registry.entries[plan->entries[slot]];
        if (entry->kind == STINT_COUNTER && entry->scope == STINT_THREAD) continue;
        stinti_totals *totals = stinti_totals_of(&seat->nodes.arena, &stinti_tracks_of(node)[slot]);
        bool is_shared = entry->scope == STINT_PROCESS && !(node->flags & STINTI_REPEAT);
        if (!totals || (is_shared && !(totals->share = stinti_share_of(path, plan->entries[slot]))))
            node = NULL;
    }
    if (node) stinti_publish_node(&seat->nodes, node);
    if (!node && path) stinti_omit(STINTI_NO_MEMORY);
    return node;
}

STINTI_NEVER_INLINE stinti_node *stinti_first_visit(stinti_seat *seat, const stinti_node_name *name,
                                                    bool is_call) {
    if (name->filter_generation && !is_call && stinti_is_filtered_out(name->label))
        return seat->nodes.count < stinti_option_value(STINTI_MAX_REGIONS) ? stinti_add_node(seat, name, NULL)
                                                                           : NULL;
    stint_place path = stinti_admit(name->place, name->label, name->parent->depth, seat->nodes.count);
    return path ? stinti_add_node(seat, name, path) : NULL;
}

/* Laps are skipped in runs of random length, so that a cost with a period is not always met in the same
 * phase. The runs start short, so that a region with few laps is not judged by its first, cold one. */
STINTI_HOT void stinti_plan_skips(stinti_seat *seat, stinti_node *node, int64_t every) {
    for (uint32_t slot = 0; slot < node->plan->count; slot++)
        if (!stinti_tracks_of(node)[slot].totals &&
            !stinti_totals_of(&seat->nodes.arena, &stinti_tracks_of(node)[slot]))
            return;
    seat->random = stinti_hash_word(seat->random, seat->thread.serial);
    int64_t mean = stinti_max(stinti_min(stinti_min(every, INT32_MAX) - 1, (int64_t)node->count / 2), 0);
    int64_t skips = (int64_t)((seat->random >> 32) * (uint64_t)(2 * mean + 1) >> 32);
    stinti_totals *first = stinti_tracks_of(node)->totals;
    first->skipped_before = first->skipping;
    STINTI_STORE(first->skipping, skips);
    STINTI_POKE(node->laps_to_skip, (uint32_t)skips);
}

STINTI_ALWAYS_INLINE stinti_lap stinti_open_node(stinti_seat *seat, const stinti_plan *plan,
                                                 const char *label, stint_place place, bool is_call) {
    stinti_thread *thread = &seat->thread;
    stinti_node *current = thread->current, *node;
    stinti_node_name name = {current,
                             plan,
                             label,
                             place,
                             0,
                             (uint16_t)(place == current->path ? 0 : STINTI_PLACED),
                             STINTI_LOAD(stinti_options.filter_generation)};
    if (current->plan == plan && (!name.flags || current->path->parent == place) &&
        !strcmp(current->label, label)) {
        stinti_lap nested = {current, current->serial, current->path,
                             current->serial ? STINTI_NESTED : STINTI_IGNORED};
        STINTI_STORE(current->count, current->count + 1);
        return nested;
    }
    if (!(node = stinti_guess(thread, plan)) || !stinti_is_named(node, &name)) {
        if (!(node = stinti_find_node(&seat->nodes, &name)) &&
            !(node = stinti_first_visit(seat, &name, is_call)))
            return stinti_ignored_lap();
        if (!name.flags && node->path) *thread->guess = node;
    }
    return node->path ? stinti_enter(thread, node, STINTI_MEASURED) : stinti_ignored_lap();
}

STINTI_LOCAL stinti_lap stinti_open_ticket(stinti_seat *seat, const stinti_plan *plan, const char *label) {
    stint_place path =
        stinti_is_filtered_out(label) ? NULL : stinti_admit(seat->thread.current->path, label, 0, 0);
    stinti_ticket *ticket = path ? stinti_take_ticket(seat) : NULL;
    if (!ticket) return stinti_ignored_lap();
    stinti_lap lap = {ticket, ++seat->thread.serial, path, STINTI_IN_FLIGHT};
    STINTI_STORE(ticket->path, path);
    STINTI_STORE(ticket->plan, plan);
    stinti_check_growth("Begin ", path);
    return lap;
}

STINTI_INLINE const char *stinti_label_or_stand_in(const char *label) {
    if (STINTI_LIKELY(label)) return label;
    stinti_warn("a region's label is a null pointer; it is counted as ", "(null)", "");
    return "(null)";
}

/* The calling thread's seat, which the module's fast path then knows too. */
STINTI_INLINE stinti_seat *stinti_seat_for(stinti_module *module) {
    stinti_thread *thread = *STINTI_LOAD(module->thread_slot)();
    return stinti_seat_of(STINTI_LIKELY(thread) ? thread : stinti_attach(module));
}

/* Enters the region. A lap that is to be measured is not stamped yet. */
STINTI_HOT stinti_lap stinti_open_lap(stinti_seat *seat, const stinti_request *request) {
    if (!seat) return stinti_is_on() ? stinti_omit(STINTI_NO_MEMORY) : stinti_ignored_lap();
    if (stinti_is_off(&seat->thread)) return stinti_ignored_lap();
    const stinti_plan *plan = STINTI_LOAD(request->bundle->plan);
    if (!plan && !(plan = stinti_bind(request->bundle))) return stinti_omit(STINTI_NO_MEMORY);
    if (!STINTI_PEEK(stinti_phases.has_begun)) stinti_begin_measuring();
    const char *label = stinti_label_or_stand_in(request->label);
    bool is_call = request->kind == STINTI_CALL;
    if (seat->thread.before_region && !is_call) seat->thread.before_region(&seat->thread);
    if (request->kind == STINTI_ASYNC) return stinti_open_ticket(seat, plan, label);
    stint_place place = request->kind == STINTI_AT_PLACE ? request->place : seat->thread.current->path;
    stinti_lap lap = stinti_open_node(seat, plan, label, place, is_call);
    if (lap.state == STINTI_MEASURED && (request->kind == STINTI_EVERY || request->every)) {
        stinti_node *node = (stinti_node *)lap.owner;
        lap.state = node->laps_to_skip ? STINTI_SKIPPED : STINTI_MEASURED_FOR_MANY;
        if (lap.state == STINTI_SKIPPED) {
            STINTI_POKE(node->laps_to_skip, node->laps_to_skip - 1);
            stinti_stamp(&lap, STINT_UNAVAILABLE);
        } else {
            stinti_plan_skips(seat, node, request->every);
        }
    }
    if (lap.path) stinti_check_growth("Begin ", lap.path);
    return lap;
}

STINTI_HOT stinti_lap stinti_open(stinti_bundle *bundle, const char *label) {
    stinti_request request = {bundle, label, STINTI_HERE, NULL, 0};
    return stinti_open_lap(stinti_seat_for(bundle->module), &request);
}

STINTI_INLINE bool stinti_is_measured(const stinti_lap *lap) {
    return lap->state == STINTI_MEASURED || lap->state == STINTI_MEASURED_FOR_MANY ||
           lap->state == STINTI_IN_FLIGHT;
}

STINTI_HOT void stinti_start(const stinti_request *request, stinti_lap *lap, stint_meter *meters) {
    stinti_seat *seat = stinti_seat_for(request->bundle->module);
    *lap = stinti_open_lap(seat, request);
    if (!stinti_is_measured(lap)) {
        stinti_leave_unmeasured(meters, request->bundle->count);
        return;
    }
    bool is_async = lap->state == STINTI_IN_FLIGHT;
    stinti_edge edge = {seat,
                        request->bundle,
                        STINTI_PEEK(request->bundle->plan),
                        meters,
                        is_async ? NULL : (stinti_node *)lap->owner,
                        is_async ? lap->path : NULL,
                        !is_async,
                        false};
    int64_t now = stinti_start_meters(&edge);
    if (is_async) {
        STINTI_STORE(((stinti_ticket *)lap->owner)->started, now);
        STINTI_STORE(((stinti_ticket *)lap->owner)->serial, lap->serial);
    } else {
        stinti_stamp(lap, now);
    }
}

#endif
