/* What happens at the entry and the exit of each function. */
#ifndef STINTI_CALLS_HOOKS_H
#define STINTI_CALLS_HOOKS_H

#include "../core/allocations.h"
#include "routes.h"

static __thread struct {
    bool is_learning; /* the program's malloc may be instrumented, and stint is then its caller */
    bool has_attached;
} stinti_hook_thread STINTI_UNUSED;

/* Before main, so that the search stays out of every region's readings. */
__attribute__((constructor(101))) STINTI_LOCAL void stinti_prepare_calls(void) {
    int saved = errno;
    stinti_hook_thread.is_learning = true;
    stinti_set_heap_aside(1);
    stinti_os_find_coarse_clock();
    /* These take locks of the dynamic linker's, which a hook must not. The runtime will point into this
     * module. */
    stinti_find_program();
    stinti_os_pin_anchor(&stinti_this_module, STINTI_ABI_VERSION);
    stinti_set_heap_aside(-1);
    stinti_hook_thread.is_learning = false;
    errno = saved;
}

/* Starts the top frame's lap through the runtime, and learns from that how later ones can do without. */
STINTI_NEVER_INLINE void stinti_start_call(stinti_thread *thread, stinti_calls *calls, stinti_frame *frame) {
    stinti_route *route = frame->route;
    const stinti_call_rules *rules = &calls->rules;
    stinti_request request = {rules->bundle, route->label, STINTI_FILTERED, NULL,
                              route->treatment == STINTI_THROTTLED ? STINTI_MEASURE_ONE_IN : 0};
    stint_meter wall;
    stinti_lap lap;
    frame->treatment = STINTI_EXCLUDED;
    frame->has_meters = !rules->is_timer;
    stinti_runtime()->start(&request, &lap, frame->has_meters ? route->meters : &wall);
    if (lap.state == STINTI_IGNORED) return;
    stinti_keep_lap(frame, &lap, lap.state == STINTI_NESTED ? STINTI_RECURSIVE : STINTI_BY_RUNTIME);
    frame->state = lap.state;
    frame->started = frame->node->started;
    if (route->node || STINTI_PEEK(thread->detours) & STINTI_WATCHING) return;
    route->node = frame->node;
    STINTI_STORE(route->treatment, lap.state == STINTI_NESTED ? STINTI_RECURSIVE
                                   : rules->is_timer          ? STINTI_TIMED
                                                              : STINTI_BY_RUNTIME);
}

/* It calls nothing, and so saves few registers. */
STINTI_ALWAYS_INLINE bool stinti_takes_shortest_path(stinti_treatment treatment) {
    return STINTI_LIKELY(treatment == STINTI_TIMED && STINTI_PEEK(stinti_this_module.uses_counter));
}

STINTI_ALWAYS_INLINE void stinti_time_call(stinti_thread *thread, stinti_frame *frame, stinti_node *node,
                                           bool has_counter) {
    stinti_lap lap = stinti_enter(thread, node, STINTI_MEASURED);
    stinti_keep_lap(frame, &lap, STINTI_TIMED);
    stinti_stamp(&lap, frame->started = has_counter ? stinti_os_counter() : stinti_ticks());
}

STINTI_HOT void stinti_begin_other_call(stinti_thread *thread, stinti_calls *calls, stinti_frame *frame,
                                        const stinti_route *route) {
    stinti_treatment treatment = route->treatment;
    stinti_node *node = route->node;
    if (treatment == STINTI_THROTTLED && STINTI_LIKELY(node->laps_to_skip)) {
        stinti_lap lap = stinti_skip(thread, node);
        stinti_keep_lap(frame, &lap, STINTI_THROTTLED);
        frame->started = stinti_os_coarse_time();
    } else if (treatment == STINTI_TIMED) {
        stinti_time_call(thread, frame, node, false);
    } else {
        stinti_start_call(thread, calls, frame);
    }
}

/* Starts the lap of a frame that has just been pushed. */
STINTI_ALWAYS_INLINE void stinti_begin_call(stinti_thread *thread, stinti_calls *calls, stinti_frame *frame,
                                            const stinti_route *route) {
    stinti_treatment treatment = route->treatment;
    if (stinti_takes_shortest_path(treatment)) {
        stinti_time_call(thread, frame, route->node, true);
    } else if (treatment >= STINTI_RECURSIVE) {
        frame->treatment = treatment;
        if (treatment == STINTI_RECURSIVE) STINTI_STORE(route->node->count, route->node->count + 1);
    } else {
        stinti_begin_other_call(thread, calls, frame, route);
    }
}

/* While it is hidden from the fast path, the calls that stint itself causes are not counted. Signals wait, so
 * that a handler's calls are, and so that no handler jumps out of this. */
STINTI_NEVER_INLINE stinti_route *stinti_learn_unseen(stinti_thread *thread, const stinti_entry_point *call) {
    stinti_os_signal_mask signals;
    int saved = errno;
    stinti_os_hold_signals(&signals);
    stinti_hook_thread.is_learning = true;
    stinti_set_heap_aside(1);
    stinti_calls *calls = stinti_own_calls ? stinti_own_calls : stinti_new_calls(thread);
    stinti_own_calls = NULL;
    stinti_route *route = calls && call ? stinti_learn_route(thread, calls, call) : NULL;
    stinti_own_calls = calls;
    stinti_set_heap_aside(-1);
    stinti_hook_thread.is_learning = false;
    if (!calls || (call && !route))
        stinti_runtime()->warn("out of memory: some calls are not counted", NULL, "");
    stinti_os_restore_signals(&signals);
    errno = saved;
    return route;
}

/* NULL if this call is not to be counted. A thread that has given its tree back is in its last moments. */
STINTI_LOCAL stinti_thread *stinti_calling_thread(void) {
    stinti_thread *thread = stinti_this_thread;
    if (stinti_hook_thread.is_learning || (!thread && stinti_hook_thread.has_attached)) return NULL;
    stinti_hook_thread.has_attached = true;
    if (!thread && (stinti_runtime()->is_own_work(false) || !(thread = stinti_attached_thread())))
        return NULL;
    if (stinti_is_off(thread)) return NULL;
    if (!stinti_own_calls) stinti_learn_unseen(thread, NULL);
    return stinti_own_calls ? thread : NULL;
}

STINTI_NEVER_INLINE void stinti_enter_slowly(uintptr_t function, uintptr_t call_site, uintptr_t site,
                                             uintptr_t position) {
    stinti_thread *thread = stinti_calling_thread();
    if (!thread) return;
    stinti_calls *calls = stinti_own_calls;
    stinti_entry_point call = {function, call_site, site, position, 0};
    call.slot = stinti_find_slot(calls->top, &call);
    const stinti_frame *caller = stinti_find_caller(calls->top, &call);
    stinti_route *route = &calls->own_work;
    if (!stinti_runtime()->is_own_work(caller->route != route && stinti_is_just_below(caller, &call))) {
        while (caller->route == route) caller = caller->outer;
        stinti_drop_frames(thread, calls, caller);
        route = stinti_find_route(calls, thread->current, function, site);
        if (!route || route->generation != STINTI_LOAD(stinti_route_generation))
            route = stinti_learn_unseen(thread, &call);
        if (route) stinti_allow_distance(route, calls->top, position);
    }
    stinti_frame *frame = route ? stinti_inner_frame(thread, calls) : NULL;
    if (!frame) return;
    stinti_push_frame(calls, frame, route, position, call_site);
    stinti_begin_call(thread, calls, frame, route);
}

STINTI_ALWAYS_INLINE void stinti_on_entry(uintptr_t function, uintptr_t call_site, uintptr_t site,
                                          uintptr_t position) {
    stinti_thread *thread = stinti_this_thread;
    stinti_calls *calls = stinti_own_calls;
    stinti_frame *frame = STINTI_LIKELY(calls) ? calls->top->inner : NULL;
    if (STINTI_LIKELY(frame)) {
        const stinti_frame *top = calls->top;
        /* A loop takes the route that the frame had last, and need not wait for a hash. */
        stinti_route *route = frame->route;
        if (STINTI_UNLIKELY(!stinti_is_route_of(route, thread->current, function, top->route->site, site)))
            route = stinti_find_route(calls, thread->current, function, site);
        if (STINTI_LIKELY(route && top->position - position - route->nearest <= route->spread &&
                          route->generation == STINTI_PEEK(stinti_route_generation))) {
            stinti_push_frame(calls, frame, route, position, call_site);
            stinti_begin_call(thread, calls, frame, route);
            return;
        }
    }
    stinti_enter_slowly(function, call_site, site, position);
}

/* Ends the top frame's lap through the runtime, and pops it. */
STINTI_NEVER_INLINE void stinti_stop_call(stinti_calls *calls, const stinti_frame *frame, int64_t now) {
    stinti_lap lap = stinti_lap_of(frame);
    bool is_single = frame->treatment == STINTI_BY_RUNTIME && lap.state != STINTI_SKIPPED;
    int64_t ticks = is_single ? now - frame->started : 0;
    /* One long lap, which may only have been interrupted, does not stand for those skipped before it. */
    if (lap.state == STINTI_MEASURED_FOR_MANY && ticks > stinti_microseconds(calls, STINTI_OUTLIER))
        lap.state = STINTI_MEASURED;
    if (is_single && frame->has_meters)
        stinti_runtime()->stop(calls->rules.bundle, &lap, frame->route->meters);
    else
        stinti_runtime()->close(&stinti_this_module, lap, frame->started, now);
    if (is_single) stinti_judge(calls, frame->route, 1, ticks, now);
    if (frame->route->laps_to_judge <= 0) stinti_judge_together(calls, frame->route, now);
    stinti_pop_frame(calls, frame);
}

STINTI_ALWAYS_INLINE bool stinti_is_current(const stinti_thread *thread, const stinti_frame *frame) {
    return thread->current == frame->node && frame->node->serial == frame->serial;
}

STINTI_ALWAYS_INLINE void stinti_leave_call(stinti_thread *thread, stinti_calls *calls,
                                            const stinti_frame *frame, stinti_node *node) {
    STINTI_STORE(node->serial, 0);
    stinti_leave(thread, node);
    stinti_pop_frame(calls, frame);
}

STINTI_ALWAYS_INLINE void stinti_end_timed_call(stinti_thread *thread, stinti_calls *calls,
                                                const stinti_frame *frame, int64_t now) {
    stinti_node *node = frame->node;
    int64_t ticks = now - frame->started;
    if (STINTI_UNLIKELY(stinti_is_judgement_due(frame->route, ticks) || !stinti_is_current(thread, frame) ||
                        now >= thread->upkeep_due || !stinti_enqueue(stinti_tracks_of(node), ticks))) {
        stinti_stop_call(calls, frame, now);
    } else {
        STINTI_POKE(thread->last_stop, now);
        stinti_leave_call(thread, calls, frame, node);
    }
}

STINTI_HOT void stinti_end_measured_call(stinti_thread *thread, stinti_calls *calls,
                                         const stinti_frame *frame) {
    int64_t now = stinti_ticks();
    if (frame->treatment == STINTI_TIMED)
        stinti_end_timed_call(thread, calls, frame, now);
    else
        stinti_stop_call(calls, frame, now);
}

STINTI_HOT void stinti_end_skipped_call(stinti_thread *thread, stinti_calls *calls,
                                        const stinti_frame *frame) {
    int64_t elapsed = stinti_os_coarse_time() - frame->started;
    if (STINTI_LIKELY(!elapsed && stinti_is_current(thread, frame))) {
        stinti_leave_call(thread, calls, frame, frame->node);
    } else {
        if (elapsed) stinti_catch_long_lap(thread, calls, frame, elapsed);
        stinti_stop_call(calls, frame, stinti_ticks());
    }
}

/* Ends the top frame's lap, and pops it. */
STINTI_ALWAYS_INLINE void stinti_end_call(stinti_thread *thread, stinti_calls *calls,
                                          const stinti_frame *frame) {
    if (stinti_takes_shortest_path(frame->treatment))
        stinti_end_timed_call(thread, calls, frame, stinti_os_counter());
    else if (frame->treatment == STINTI_THROTTLED)
        stinti_end_skipped_call(thread, calls, frame);
    else if (frame->treatment >= STINTI_RECURSIVE)
        stinti_pop_frame(calls, frame);
    else
        stinti_end_measured_call(thread, calls, frame);
}

STINTI_NEVER_INLINE void stinti_exit_slowly(uintptr_t function, uintptr_t call_site, bool is_tail_call,
                                            uintptr_t position) {
    stinti_thread *thread = stinti_this_thread;
    stinti_calls *calls = stinti_own_calls;
    const stinti_frame *frame = stinti_find_returning(calls, function, call_site, is_tail_call, position);
    if (!frame) return;
    stinti_drop_frames(thread, calls, frame);
    stinti_end_call(thread, calls, frame);
}

STINTI_ALWAYS_INLINE void stinti_on_exit(uintptr_t function, uintptr_t call_site, bool is_tail_call,
                                         uintptr_t position) {
    stinti_thread *thread = stinti_this_thread;
    stinti_calls *calls = stinti_own_calls;
    if (STINTI_UNLIKELY(!calls)) return;
    const stinti_frame *top = calls->top;
    if (STINTI_LIKELY(top->route->function == function && top->call_site == call_site &&
                      (is_tail_call ? top->outer : top)->position >= position))
        stinti_end_call(thread, calls, top);
    else
        stinti_exit_slowly(function, call_site, is_tail_call, position);
}

#endif
