/* Decides which functions are so tiny and so hot that only some of their laps are measured.
 *
 * A route earns credit for the time that it spends in tiny laps, and loses many times as much for the time in
 * longer ones. It is throttled while it has enough, and so only while long laps are a small part of it. */
#ifndef STINTI_CALLS_THROTTLE_H
#define STINTI_CALLS_THROTTLE_H

#include "../core/totals.h"
#include "../os/coarse_clock.h"
#include "state.h"

enum {
    STINTI_HOT_CALLS = 10000,
    STINTI_MEASURE_ONE_IN = 64,
    STINTI_JUDGED_TOGETHER = 256,
    STINTI_TINY_PER_MICROSECOND = 5, /* a lap is tiny up to 200 ns */
    STINTI_PENALTY = 16,
    /* In microseconds. */
    STINTI_ENOUGH_CREDIT = 100,
    STINTI_OUTLIER = 20,
    STINTI_LONGEST_COARSE_STEP = 10000
};

STINTI_INLINE int64_t stinti_microseconds(const stinti_calls *calls, int64_t count) {
    return count * calls->microsecond;
}

/* After `laps` measured laps of `ticks` in all. */
STINTI_NEVER_INLINE void stinti_judge(stinti_calls *calls, stinti_route *route, int64_t laps, int64_t ticks,
                                      int64_t now) {
    if (!calls->rules.throttles || !route->node || route->treatment > STINTI_THROTTLED) return;
    int64_t enough = stinti_microseconds(calls, STINTI_ENOUGH_CREDIT);
    bool is_tiny = ticks * STINTI_TINY_PER_MICROSECOND <= stinti_microseconds(calls, laps);
    int64_t change = is_tiny ? ticks : -STINTI_PENALTY * ticks;
    /* Once is no pattern: the thread may have lost its processor. */
    if (change < -enough && route->treatment != STINTI_THROTTLED && !route->was_interrupted) {
        route->was_interrupted = true;
        change = -enough;
    }
    route->credit = stinti_min(route->credit + change, 2 * enough);
    route->last_measured = now;
    stinti_set_treatment(route, route->credit >= enough && route->node->count >= STINTI_HOT_CALLS
                                    ? STINTI_THROTTLED
                                : calls->rules.is_timer ? STINTI_TIMED
                                                        : STINTI_BY_RUNTIME);
}

/* By the laps that have left its node's queue since last time. */
STINTI_INLINE void stinti_judge_together(stinti_calls *calls, stinti_route *route, int64_t now) {
    const stinti_totals *totals = route->node ? stinti_tracks_of(route->node)->totals : NULL;
    int64_t laps = totals ? (int64_t)(totals->moments.version / 2) - route->judged_laps : 0;
    if (laps < STINTI_JUDGED_TOGETHER || !calls->rules.throttles) return;
    stinti_judge(calls, route, laps, totals->moments.sum - route->judged_ticks, now);
    route->judged_laps += laps;
    route->judged_ticks = totals->moments.sum;
}

/* The coarse clock moved during a skipped lap, which a tiny lap seldom sees. If much time has also passed
 * since the last measured one, this lap took it, and is recorded after all. */
STINTI_NEVER_INLINE void stinti_catch_long_lap(stinti_thread *thread, stinti_calls *calls,
                                               const stinti_frame *frame, int64_t coarse_nanoseconds) {
    if (!calls->rules.bundle) return;
    int64_t now = stinti_ticks(), ticks = now - frame->route->last_measured,
            coarse = coarse_nanoseconds / 1000;
    if (ticks > stinti_microseconds(calls, coarse + STINTI_LONGEST_COARSE_STEP))
        ticks = stinti_microseconds(calls, coarse);
    if (ticks < stinti_microseconds(calls, STINTI_MEASURE_ONE_IN)) return;
    if (calls->rules.wall_slot < STINTI_BUNDLE_LIMIT && frame->node->plan == calls->rules.bundle->plan)
        stinti_runtime()->spill(thread, &stinti_tracks_of(frame->node)[calls->rules.wall_slot], ticks);
    stinti_judge(calls, frame->route, 1, ticks, now);
}

#endif
