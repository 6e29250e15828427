/* What the process had used when its first region started and when its last one stopped. Nobody knows which
 * stop is the last, and getrusage at each would cost ten times the region, so it is called at a stop only
 * now and then. The same calls tell in which region the resident size reached its peak. */
#ifndef STINTI_RUNTIME_PHASES_H
#define STINTI_RUNTIME_PHASES_H

#include "../components/region_peak.h"
#include "seats.h"

static struct {
    int64_t loaded;             /* by the monotonic clock */
    stinti_os_usage at_loading; /* which may be the work of a program that replaced itself with this one */
    uint32_t has_begun;
    stinti_times first;
    int64_t last_user, last_system;
    int64_t first_tick, last_tick, next_tick, gap; /* of the calls */
    int64_t last_peak;
    /* The peak that getrusage gave when it had last risen by much, the page faults until then, and where. */
    int64_t peak, faults_at_peak;
    stint_place peak_place;
} stinti_phases STINTI_UNUSED;

STINTI_LOCAL void stinti_reset_phases(void) {
    memset(&stinti_phases, 0, sizeof stinti_phases);
    stinti_phases.loaded = stinti_os_now();
    stinti_os_read_usage(STINT_PROCESS, &stinti_phases.at_loading);
}

STINTI_NEVER_INLINE bool stinti_usage_since_loading(stinti_os_usage *usage) {
    if (stinti_os_read_usage(STINT_PROCESS, usage)) return false;
    usage->user -= stinti_phases.at_loading.user;
    usage->system -= stinti_phases.at_loading.system;
    return true;
}

STINTI_LOCAL void stinti_begin_phases(void) {
    stinti_os_usage usage;
    int64_t tick = stinti_ticks();
    bool has_failed = !stinti_usage_since_loading(&usage);
    STINTI_STORE(stinti_phases.first.user, has_failed ? STINT_UNAVAILABLE : usage.user);
    STINTI_STORE(stinti_phases.first.system, has_failed ? STINT_UNAVAILABLE : usage.system);
    STINTI_STORE(stinti_phases.first.wall, stinti_os_now());
    STINTI_STORE(stinti_phases.first_tick, tick);
    stinti_raise(&stinti_phases.last_tick, tick);
    if (has_failed) return;
    stinti_raise(&stinti_phases.last_system, usage.system);
    stinti_raise(&stinti_phases.last_peak, usage.max_resident);
    stinti_raise(&stinti_phases.peak, usage.max_resident);
}

/* Whether this thread, of several that measure, had its share of the page faults since the peak last rose. */
STINTI_LOCAL bool stinti_has_raised_peak(stinti_seat *seat, int64_t faults, int64_t threads) {
    stinti_os_usage own;
    if (stinti_os_read_usage(STINT_THREAD, &own)) return true;
    int64_t own_faults = own.minor_faults + own.major_faults;
    if ((own_faults - seat->faults_at_last_peak) * 2 * threads <
        faults - STINTI_LOAD(stinti_phases.faults_at_peak))
        return false;
    seat->faults_at_last_peak = own_faults;
    return true;
}

/* Puts a new peak down to the innermost region around `node` that cannot have started after it. Filling a
 * page takes time, so one that started soon after the last call is such a region. */
STINTI_LOCAL void stinti_place_peak(stinti_seat *seat, const stinti_node *node, int64_t started, int64_t now,
                                    const stinti_os_usage *usage) {
    enum { most_bytes_filled_in_a_nanosecond = 16 };
    int64_t peak = STINTI_LOAD(stinti_phases.peak), threads = STINTI_PEEK(stinti_seats.seated);
    int64_t faults = usage->minor_faults + usage->major_faults;
    if (!stinti_is_well_above(usage->max_resident, peak)) return;
    int64_t filling = stinti_max((usage->max_resident - STINTI_LOAD(stinti_phases.last_peak)) /
                                     most_bytes_filled_in_a_nanosecond,
                                 (usage->system - STINTI_LOAD(stinti_phases.last_system)) / 2);
    /* Among threads the last call may be another's, so it is any region long enough to have counted. */
    int64_t latest_start = threads > 1 ? now - STINTI_LOAD(stinti_phases.gap)
                                       : STINTI_LOAD(stinti_phases.last_tick) +
                                             stinti_round((double)filling / stinti_tick_length(1));
    while (node->parent && started > latest_start) {
        node = node->parent;
        started = node->started == STINT_UNAVAILABLE ? now : node->started;
    }
    if (threads > 1 && !stinti_has_raised_peak(seat, faults, threads)) return;
    stinti_raise(&stinti_phases.peak, usage->max_resident);
    STINTI_STORE(stinti_phases.faults_at_peak, faults);
    STINTI_STORE(stinti_phases.peak_place, node->path);
}

/* At the stop of `node`, which began at `started`. A long lap is worth a call even if one was just made. */
STINTI_NEVER_INLINE void stinti_do_upkeep(stinti_seat *seat, const stinti_node *node, int64_t started,
                                          int64_t now) {
    stinti_os_usage usage;
    int64_t before = stinti_ticks();
    if ((now >= STINTI_LOAD(stinti_phases.next_tick) || now - started >= STINTI_LOAD(stinti_phases.gap)) &&
        stinti_usage_since_loading(&usage)) {
        int64_t cost = stinti_ticks() - before, millisecond = stinti_round(1e6 / stinti_tick_length(1));
        /* region_peak_rss resets what getrusage gives. */
        usage.max_resident = stinti_max(usage.max_resident, STINTI_LOAD(stinti_region_peak.record));
        stinti_place_peak(seat, node, started, now, &usage);
        stinti_raise(&stinti_phases.last_tick, now);
        stinti_raise(&stinti_phases.last_user, usage.user);
        stinti_raise(&stinti_phases.last_system, usage.system);
        stinti_raise(&stinti_phases.last_peak, usage.max_resident);
        /* A millisecond; less in a young process, and more where many threads make the call slow. */
        int64_t longest = STINTI_PEEK(stinti_seats.seated) > 1 ? 10 * millisecond : millisecond;
        int64_t gap = stinti_min((now - STINTI_LOAD(stinti_phases.first_tick)) / 8,
                                 stinti_max(millisecond, stinti_min(cost * 200, longest)));
        STINTI_STORE(stinti_phases.gap, gap);
        STINTI_STORE(stinti_phases.next_tick, now + gap);
    }
    seat->thread.upkeep_due = STINTI_LOAD(stinti_phases.next_tick);
}

STINTI_LOCAL int64_t stinti_between(int64_t from, int64_t to) {
    return from == STINT_UNAVAILABLE || to == STINT_UNAVAILABLE ? STINT_UNAVAILABLE
                                                                : stinti_max(to - from, 0);
}

/* `last_stop` is the time since loading at which the last region stopped; negative while one is open. */
STINTI_LOCAL void stinti_describe_phases(stinti_run *run, int64_t last_stop, double tick_length) {
    stinti_times borders[STINTI_PHASES + 1] = {{0, 0, 0}, run->total, run->total, run->total};
    int64_t first_wall = STINTI_LOAD(stinti_phases.first.wall);
    run->phase_tolerance = 0;
    if (first_wall) {
        stinti_times first = {first_wall - stinti_phases.loaded, STINTI_LOAD(stinti_phases.first.user),
                              STINTI_LOAD(stinti_phases.first.system)};
        borders[STINTI_INSIDE] = first;
    }
    if (first_wall && last_stop >= 0) {
        const stinti_times *first = &borders[STINTI_INSIDE];
        stinti_times last = {
            stinti_min(stinti_max(last_stop, first->wall), run->total.wall),
            stinti_min(stinti_max(STINTI_LOAD(stinti_phases.last_user), first->user), run->total.user),
            stinti_min(stinti_max(STINTI_LOAD(stinti_phases.last_system), first->system), run->total.system)};
        borders[STINTI_AFTER] = last;
        run->phase_tolerance = stinti_between(
            stinti_time_of_tick(STINTI_LOAD(stinti_phases.last_tick), tick_length) - stinti_phases.loaded,
            last.wall);
    }
    for (int i = 0; i < STINTI_PHASES; i++) {
        run->phases[i].wall = stinti_between(borders[i].wall, borders[i + 1].wall);
        run->phases[i].user = stinti_between(borders[i].user, borders[i + 1].user);
        run->phases[i].system = stinti_between(borders[i].system, borders[i + 1].system);
    }
}

#endif
