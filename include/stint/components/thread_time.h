/* The CPU time of a thread. While it has not left its processor, that has risen by the elapsed time, less
 * interrupts and stolen time, which a real reading takes off again: after any gap that is not UNBROKEN, since
 * a long theft makes one, and when the last is too old to be RECKONABLE. */
#ifndef STINTI_COMPONENTS_THREAD_TIME_H
#define STINTI_COMPONENTS_THREAD_TIME_H

#include "wall_clock.h"

/* The first perf event of a machine can take milliseconds to open, so a thread must have spent about as long
 * on readings that the watch would have spared. */
enum { STINTI_READINGS_BEFORE_WATCH = 10000 };

STINTI_ALWAYS_INLINE bool stinti_is_watching(const stinti_thread_time *time) {
    return time->watch.is_readable && *time->watch.is_readable;
}

/* It gives the tick of the reading, as the next one does. */
STINTI_WARM int64_t stinti_ask_thread_time(stinti_sources *sources, bool is_close) {
    stinti_thread_time *time = &sources->thread_time;
    if (is_close && ++time->close_readings == STINTI_READINGS_BEFORE_WATCH)
        stinti_os_watch_switches(&time->watch);
    bool is_watching = stinti_is_watching(time);
    if (is_watching) time->switches = STINTI_LOAD(*time->watch.word);
    int64_t reading = stinti_os_thread_cpu_time();
    time->read_at = stinti_ticks();
    time->reading = reading;
    time->latest = is_watching ? stinti_max(time->latest, reading) : reading;
    if (reading != STINT_UNAVAILABLE) sources->edge |= STINTI_HAS_THREAD_TIME;
    return time->read_at;
}

STINTI_ALWAYS_INLINE int64_t stinti_renew_thread_time(stinti_sources *sources, int64_t now) {
    stinti_thread_time *time = &sources->thread_time;
    bool is_close = stinti_is_no_longer_than(STINTI_UNBROKEN, sources->ended, now) &&
                    stinti_is_no_longer_than(STINTI_RECKONABLE, time->read_at, now);
    if (!is_close || !stinti_is_watching(time) || STINTI_LOAD(*time->watch.word) != time->switches)
        return stinti_ask_thread_time(sources, is_close);
    time->latest =
        stinti_max(time->latest, time->reading + stinti_short_time((uint64_t)(now - time->read_at)));
    sources->edge |= STINTI_HAS_THREAD_TIME;
    return now;
}

STINTI_LOCAL int64_t stinti_read_thread_cpu_clock(stinti_sources *sources) {
    return sources->edge & STINTI_HAS_THREAD_TIME ? sources->thread_time.latest : stinti_os_thread_cpu_time();
}

/* When the thread exits, and in a forked child. */
STINTI_LOCAL void stinti_forget_thread_time(stinti_sources *sources) {
    stinti_os_end_watch(&sources->thread_time.watch);
    memset(&sources->thread_time, 0, sizeof sources->thread_time);
}

#endif
