/* The processor's and the kernel's event counters, for the thread's own code. */
#ifndef STINTI_COMPONENTS_EVENTS_H
#define STINTI_COMPONENTS_EVENTS_H

#include "sources.h"

/* Numbered as stinti_os_event_kind is. */
STINTI_READER(stinti_cycles, read_event, 0)
STINTI_READER(stinti_instructions, read_event, 1)
STINTI_READER(stinti_cache_misses, read_event, 2)
STINTI_READER(stinti_branch_misses, read_event, 3)
STINTI_READER(stinti_task_clock, read_event, 4)

STINT_COMPONENT(cycles, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_cycles, "Processor cycles");
STINT_COMPONENT(instructions, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_instructions,
                "Instructions completed");
STINT_COMPONENT(cache_misses, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_cache_misses,
                "Misses of the last-level cache");
STINT_COMPONENT(branch_misses, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_branch_misses,
                "Mispredicted branches");
STINT_COMPONENT(task_clock, STINT_COUNTER, STINT_THREAD, STINT_NANOSECONDS, stinti_task_clock,
                "Time the thread was on a processor");

#define stint_cycles stint_component_cycles
#define stint_instructions stint_component_instructions
#define stint_cache_misses stint_component_cache_misses
#define stint_branch_misses stint_component_branch_misses
#define stint_task_clock stint_component_task_clock

#ifdef STINTI_HAS_RUNTIME

STINTI_LOCAL int64_t stinti_event_is_unavailable(int error) {
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
        return stinti_unavailable(
            "this machine has no such hardware counter; virtual machines often lack them", 0);
    if (error == EACCES || error == EPERM)
        return stinti_unavailable("perf_event_open was refused; see /proc/sys/kernel/perf_event_paranoid",
                                  error);
    return stinti_unavailable("perf_event_open failed", error);
}

/* With more events than counters the kernel takes turns, and each stretch is scaled up to its whole time. */
STINTI_LOCAL int64_t stinti_add_event_reading(stinti_event_source *source,
                                              const stinti_os_event_reading *now) {
    uint64_t count = now->count - source->last.count, enabled = now->time_enabled - source->last.time_enabled,
             running = now->time_running - source->last.time_running;
    if (running < enabled) {
        if (!running) return stinti_unavailable("other events held all the counters", 0);
        stinti_make_remark("it is scaled up, because it shared a counter with other events", 0,
                           STINTI_ESTIMATE);
        count = (uint64_t)stinti_round((double)count * (double)enabled / (double)running);
    }
    source->last = *now;
    return source->total += (int64_t)count;
}

STINTI_LOCAL int64_t stinti_serve_event(int which) {
    stinti_sources *sources = stinti_runtime()->sources(true);
    if (!sources) return STINT_UNAVAILABLE;
    stinti_event_source *source = &sources->events[which];
    stinti_os_event_reading reading = {0, 0, 0};
    if (!source->event.identity && !source->error) {
        source->error = stinti_os_open_event((stinti_os_event_kind)which, &source->event);
        source->last = reading;
    }
    if (source->error) return stinti_event_is_unavailable(source->error);
    int error = stinti_os_read_event(&source->event, &reading);
    if (!error) return stinti_add_event_reading(source, &reading);
    stinti_os_close_event(&source->event);
    stinti_make_remark("some events were missed, because its descriptor was closed", error, STINTI_ESTIMATE);
    return STINT_UNAVAILABLE;
}

STINTI_LOCAL void stinti_close_events(stinti_sources *sources) {
    for (int i = 0; i < STINTI_OS_EVENT_KINDS; i++) stinti_os_close_event(&sources->events[i].event);
}

#endif

#endif
