/* CPU time, faults and context switches, from the kernel's account of the process and the thread. */
#ifndef STINTI_COMPONENTS_USAGE_H
#define STINTI_COMPONENTS_USAGE_H

#include "sources.h"

enum {
    STINTI_CPU_TIME,
    STINTI_USER_TIME,
    STINTI_SYSTEM_TIME,
    STINTI_THREAD_TIME,
    STINTI_MINOR_FAULTS,
    STINTI_MAJOR_FAULTS,
    STINTI_VOLUNTARY_SWITCHES,
    STINTI_INVOLUNTARY_SWITCHES
};

STINTI_READER(stinti_cpu_time, read_usage, STINTI_CPU_TIME)
STINTI_READER(stinti_user_time, read_usage, STINTI_USER_TIME)
STINTI_READER(stinti_system_time, read_usage, STINTI_SYSTEM_TIME)
STINTI_READER(stinti_thread_time, read_usage, STINTI_THREAD_TIME)
STINTI_READER(stinti_minor_faults, read_usage, STINTI_MINOR_FAULTS)
STINTI_READER(stinti_major_faults, read_usage, STINTI_MAJOR_FAULTS)
STINTI_READER(stinti_voluntary, read_usage, STINTI_VOLUNTARY_SWITCHES)
STINTI_READER(stinti_involuntary, read_usage, STINTI_INVOLUNTARY_SWITCHES)

STINT_COMPONENT(cpu_clock, STINT_COUNTER, STINT_PROCESS, STINT_NANOSECONDS, stinti_cpu_time,
                "CPU time of the process");
STINT_COMPONENT(user_clock, STINT_COUNTER, STINT_PROCESS, STINT_NANOSECONDS, stinti_user_time,
                "CPU time of the process in its own code");
STINT_COMPONENT(system_clock, STINT_COUNTER, STINT_PROCESS, STINT_NANOSECONDS, stinti_system_time,
                "CPU time of the process in the kernel");
STINT_COMPONENT(thread_cpu_clock, STINT_COUNTER, STINT_THREAD, STINT_NANOSECONDS, stinti_thread_time,
                "CPU time of the thread");
STINT_COMPONENT(minor_faults, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_minor_faults,
                "Page faults served from memory");
STINT_COMPONENT(major_faults, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_major_faults,
                "Page faults that waited for storage");
STINT_COMPONENT(voluntary_switches, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_voluntary,
                "Times the thread waited");
STINT_COMPONENT(involuntary_switches, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, stinti_involuntary,
                "Times the thread was preempted");

#define stint_cpu_clock stint_component_cpu_clock
#define stint_user_clock stint_component_user_clock
#define stint_system_clock stint_component_system_clock
#define stint_thread_cpu_clock stint_component_thread_cpu_clock
#define stint_minor_faults stint_component_minor_faults
#define stint_major_faults stint_component_major_faults
#define stint_voluntary_switches stint_component_voluntary_switches
#define stint_involuntary_switches stint_component_involuntary_switches

#ifdef STINTI_HAS_RUNTIME

STINTI_INLINE int stinti_usage_now(stinti_sources *sources, stint_scope scope, stinti_os_usage *usage) {
    unsigned reading = scope == STINT_PROCESS ? STINTI_HAS_PROCESS_USAGE : STINTI_HAS_THREAD_USAGE;
    if (stinti_edge_has(sources, reading)) {
        *usage = sources->usage[scope];
        return 0;
    }
    int error = stinti_os_read_usage(scope, usage);
    if (!error && stinti_edge_keeps(sources, reading)) sources->usage[scope] = *usage;
    return error;
}

STINTI_LOCAL int64_t stinti_serve_usage(int which) {
    if (which == STINTI_THREAD_TIME) return stinti_os_thread_cpu_time();
    stinti_os_usage usage;
    int error = stinti_usage_now(stinti_sources_here(),
                                 which < STINTI_THREAD_TIME ? STINT_PROCESS : STINT_THREAD, &usage);
    if (error) return stinti_unavailable("getrusage failed", error);
    switch (which) {
    case STINTI_CPU_TIME:
        return usage.user + usage.system;
    case STINTI_USER_TIME:
        return usage.user;
    case STINTI_SYSTEM_TIME:
        return usage.system;
    case STINTI_MINOR_FAULTS:
        return usage.minor_faults;
    case STINTI_MAJOR_FAULTS:
        return usage.major_faults;
    case STINTI_VOLUNTARY_SWITCHES:
        return usage.voluntary_switches;
    default:
        return usage.involuntary_switches;
    }
}

#endif

#endif
