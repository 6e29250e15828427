/* Stops and samples a region, in whatever order and on whichever thread the program does that. */
#ifndef STINTI_RUNTIME_STOP_H
#define STINTI_RUNTIME_STOP_H

#include "start.h"

typedef enum {
    STINTI_IS_OPEN,
    STINTI_IS_STRANDED, /* an outer region was stopped first */
    STINTI_IS_IN_FLIGHT,
    STINTI_IS_INHERITED, /* from the parent of a fork */
    STINTI_IS_ELSEWHERE,
    STINTI_IS_OVER
} stinti_standing;

STINTI_INLINE bool stinti_started_here(const stinti_seat *seat, const stinti_lap *lap) {
    return seat && lap->serial - seat->first_serial - 1 < seat->thread.serial - seat->first_serial;
}

/* The lap's node is looked at only once it is known to be this thread's. */
STINTI_HOT stinti_standing stinti_standing_of(const stinti_seat *seat, const stinti_lap *lap) {
    if (lap->state == STINTI_NEVER_STARTED || lap->state >= STINTI_IGNORED) return STINTI_IS_OVER;
    if (lap->state == STINTI_IN_FLIGHT) {
        const stinti_ticket *ticket = (const stinti_ticket *)lap->owner;
        if (ticket->generation != stinti_tickets.generation) return STINTI_IS_INHERITED;
        return STINTI_LOAD(ticket->serial) == lap->serial ? STINTI_IS_IN_FLIGHT : STINTI_IS_OVER;
    }
    if (!stinti_started_here(seat, lap)) return STINTI_IS_ELSEWHERE;
    if (lap->serial - seat->first_serial <= seat->inherited_laps) return STINTI_IS_INHERITED;
    const stinti_node *node = (const stinti_node *)lap->owner;
    if (node->serial == lap->serial) return STINTI_IS_OPEN;
    return node->stranded || lap->state == STINTI_NESTED ? STINTI_IS_STRANDED : STINTI_IS_OVER;
}

STINTI_NEVER_INLINE bool stinti_refuse_stop(const stinti_lap *lap, stinti_standing standing) {
    if (lap->state == STINTI_NEVER_STARTED || lap->state > STINTI_STOPPED || !lap->path)
        stinti_warn("ignored the stop of a region that was never started", NULL, "");
    else
        stinti_warn(
            "ignored a stop of ", stinti_label_of(lap->path),
            standing == STINTI_IS_OVER
                ? ", which is not running"
                : ", which another thread started; only a region from start_async can change threads");
    return false;
}

/* Takes the ticket, and finds this thread's node for such laps. */
STINTI_INLINE bool stinti_land(stinti_edge *edge, const stinti_lap *lap, int64_t *started) {
    stinti_ticket *ticket = (stinti_ticket *)lap->owner;
    stinti_seat *seat = edge->seat;
    uint64_t serial = lap->serial;
    if (!STINTI_SWAP_IF(ticket->serial, serial, 0)) return false;
    stinti_node_name name = {
        &seat->root, ticket->plan, stinti_label_of(lap->path), lap->path->parent, 0, STINTI_ASYNC_NODE, 0};
    *started = ticket->started;
    stinti_return_ticket(ticket);
    if (!(edge->node = stinti_find_node(&seat->nodes, &name)))
        edge->node = stinti_add_node(seat, &name, lap->path);
    if (edge->node) STINTI_STORE(edge->node->count, edge->node->count + 1);
    edge->plan = name.plan;
    edge->in_flight = lap->path;
    edge->has_moved = !stinti_started_here(seat, lap);
    return true;
}

/* Everything that follows a stop, apart from the tree. */
STINTI_INLINE void stinti_after_stop(const stinti_edge *edge, stinti_moment *moment) {
    stinti_seat *seat = edge->seat;
    int64_t length = stinti_option_value(STINTI_TIMELINE);
    STINTI_POKE(seat->thread.last_stop, moment->end);
    if (moment->start == STINT_UNAVAILABLE) return;
    if (length) stinti_keep_moment(&seat->nodes.arena, &seat->ring, length, moment);
    if (!edge->node) return;
    if (edge->node->parent == &seat->root && !edge->node->flags &&
        edge->plan->slots[STINTI_WALL_ENTRY] == STINTI_NO_SLOT)
        STINTI_STORE(seat->untimed_ticks, seat->untimed_ticks + moment->end - moment->start);
    if (moment->end >= seat->thread.upkeep_due)
        stinti_do_upkeep(seat, edge->node, moment->start, moment->end);
}

/* Says whether the lap was there to be stopped. */
STINTI_HOT bool stinti_finish(stinti_seat *seat, const stinti_bundle *bundle, const stinti_lap *lap,
                              stint_meter *meters, int64_t now) {
    stinti_standing standing = stinti_standing_of(seat, lap);
    if (standing == STINTI_IS_INHERITED || lap->state == STINTI_IGNORED ||
        (!seat && standing == STINTI_IS_IN_FLIGHT))
        return true;
    if (standing > STINTI_IS_INHERITED) return stinti_refuse_stop(lap, standing);
    stinti_edge edge = {seat, bundle, NULL, meters, NULL, NULL, standing == STINTI_IS_OPEN, false};
    stinti_moment moment = {lap->path,         STINT_UNAVAILABLE, now,
                            STINT_UNAVAILABLE, seat->number,      !edge.is_open};
    int64_t skipped = 0;
    if (standing == STINTI_IS_IN_FLIGHT) {
        if (!stinti_land(&edge, lap, &moment.start)) return stinti_refuse_stop(lap, STINTI_IS_OVER);
    } else {
        stinti_node *node = edge.node = (stinti_node *)lap->owner;
        uint32_t wall = (edge.plan = node->plan)->slots[STINTI_WALL_ENTRY];
        if (edge.is_open && seat->thread.current != node) stinti_unwind(seat, node);
        if (lap->state == STINTI_NESTED) {
            stinti_check_growth("End ", lap->path);
            return true;
        }
        if (stinti_is_measured(lap))
            moment.start = edge.is_open             ? node->started
                           : wall != STINTI_NO_SLOT ? meters[wall].value
                                                    : STINT_UNAVAILABLE;
        if (lap->state == STINTI_MEASURED_FOR_MANY && stinti_tracks_of(node)->totals)
            skipped = stinti_tracks_of(node)->totals->skipped_before;
        if (edge.is_open)
            STINTI_STORE(node->serial, 0);
        else
            STINTI_STORE(node->stranded, node->stranded - 1);
    }
    if (stinti_is_measured(lap)) moment.resident = stinti_stop_meters(&edge, now, skipped);
    if (edge.is_open) stinti_leave(&seat->thread, edge.node);
    stinti_after_stop(&edge, &moment);
    stinti_check_growth("End ", lap->path);
    return true;
}

STINTI_LOCAL bool stinti_close(stinti_module *module, stinti_lap lap, int64_t started, int64_t now) {
    stint_meter wall = STINT_METER_INIT;
    stinti_meter_start(&wall, STINT_COUNTER, started);
    return stinti_finish(stinti_seat_for(module), NULL, &lap, &wall, now);
}

STINTI_HOT void stinti_stop(stinti_bundle *bundle, stinti_lap *lap, stint_meter *meters) {
    int64_t now = stinti_ticks();
    if (stinti_finish(stinti_seat_for(bundle->module), bundle, lap, meters, now)) lap->state = STINTI_STOPPED;
}

STINTI_LOCAL void stinti_sample_all(stinti_thread *thread) {
    stinti_sample_own_regions(stinti_seat_of(thread));
    stinti_check_growth("Inside ", thread->current->path);
}

STINTI_LOCAL void stinti_sample(stinti_bundle *bundle, const stinti_lap *lap, stint_meter *meters) {
    stinti_seat *seat = stinti_seat_for(bundle->module);
    stinti_standing standing = stinti_standing_of(seat, lap);
    if (!seat || standing > STINTI_IS_IN_FLIGHT) return;
    if (!stinti_is_measured(lap)) {
        stinti_sample_all(&seat->thread);
        return;
    }
    bool is_async = standing == STINTI_IS_IN_FLIGHT;
    stinti_node *node = is_async ? NULL : (stinti_node *)lap->owner;
    stinti_edge edge = {seat,
                        bundle,
                        is_async ? STINTI_LOAD(((stinti_ticket *)lap->owner)->plan) : node->plan,
                        meters,
                        node,
                        is_async ? lap->path : NULL,
                        standing == STINTI_IS_OPEN,
                        !stinti_started_here(seat, lap)};
    stinti_sample_meters(&edge);
    stinti_check_growth("Inside ", lap->path);
}

/* Even the clock is too dear for an inner loop. While calls far outnumber samples, most skip it. */
STINTI_LOCAL void stinti_sample_if_due(stinti_thread *thread, double seconds) {
    enum { most_skipped = 15 };
    stinti_seat *seat = stinti_seat_of(thread);
    int64_t now = stinti_os_now(), interval = seconds > 0 ? stinti_round(seconds * 1e9) : 0;
    bool is_tight = thread->tight_region == thread->current &&
                    now - seat->last_sample_check < stinti_min(interval / 8, 4000);
    seat->tight_checks = is_tight ? (uint32_t)stinti_min(seat->tight_checks + 1, most_skipped) : 0;
    thread->samples_to_skip = seat->tight_checks;
    thread->tight_region = thread->current;
    seat->last_sample_check = now;
    if (seat->last_sample && now - seat->last_sample < interval) return;
    seat->last_sample = now;
    stinti_sample_all(thread);
}

#endif
