/* Carries a gauge's readings to the peaks of the regions that are open. */
#ifndef STINTI_RUNTIME_MEASURE_GAUGES_H
#define STINTI_RUNTIME_MEASURE_GAUGES_H

#include "../state/threads.h"

/* The shares that asynchronous laps have used, which no thread's open nodes lead to. */
static stinti_share *stinti_watched_shares STINTI_UNUSED;

STINTI_LOCAL void stinti_watch_share(stinti_share *share) {
    if (STINTI_PEEK(share->is_watched) || STINTI_TEST_AND_SET(share->is_watched)) return;
    share->next_watched = STINTI_LOAD(stinti_watched_shares);
    while (!STINTI_SWAP_IF(stinti_watched_shares, share->next_watched, share)) continue;
}

STINTI_LOCAL void stinti_raise_peaks(stinti_totals *totals, int64_t reading, bool is_sample) {
    if (!totals || reading == STINT_UNAVAILABLE) return;
    stinti_raise(&totals->peak, reading);
    stinti_raise(&totals->lap_peak, reading);
    if (is_sample) STINTI_ADD(totals->samples, 1);
}

/* Counts a reading toward `node`, if it is open, and the open regions around it. */
STINTI_LOCAL void stinti_spread_reading(stinti_node *node, uint32_t entry, int64_t reading, bool is_sample) {
    bool is_shared = stinti_registry.entries[entry].scope == STINT_PROCESS;
    for (; node->parent; node = node->parent) {
        if (node->serial) stinti_raise_peaks(stinti_totals_in(node, entry), reading, is_sample);
        /* The regions around this one may be open on other threads. */
        if (node->flags & STINTI_PLACED && is_shared) stinti_raise_shares(node->path->parent, entry, reading);
    }
}

STINTI_NEVER_INLINE void stinti_spread_around(stinti_node *node, uint32_t entry, int64_t reading) {
    if (node->flags & STINTI_PLACED && stinti_registry.entries[entry].scope == STINT_PROCESS)
        stinti_raise_shares(node->path->parent, entry, reading);
    stinti_spread_reading(node->parent, entry, reading, false);
}

/* The same, but not past a measured lap that has had a reading as high: it has passed that on itself. */
STINTI_HOT void stinti_spread_if_news(stinti_node *node, uint32_t entry, int64_t reading) {
    for (stinti_node *inner = node; !(inner->flags & STINTI_PLACED); inner = inner->parent) {
        stinti_node *outer = inner->parent;
        if (!outer->parent) return;
        const stinti_totals *totals = stinti_totals_in(outer, entry);
        if (!totals) continue;
        if (outer->serial && outer->started != STINT_UNAVAILABLE && reading <= STINTI_LOAD(totals->lap_peak))
            return;
        break;
    }
    stinti_spread_around(node, entry, reading);
}

STINTI_ALWAYS_INLINE void stinti_tell_regions_around(stinti_node *node, uint32_t entry, int64_t reading) {
    if (node->parent->parent || node->flags) stinti_spread_if_news(node, entry, reading);
}

/* Takes a gauge's reading as its `sample` does. With an epoch, gives a watermark's peak since then. */
STINTI_NEVER_INLINE int64_t stinti_read_gauge(uint32_t entry, uint64_t epoch) {
    stint_meter meter = STINT_METER_INIT;
    meter.peak = STINT_UNAVAILABLE;
    meter.stinti_epoch = epoch;
    stinti_serve_action(entry, &meter, STINTI_SAMPLE);
    return meter.peak;
}

STINTI_LOCAL bool stinti_is_bundled_gauge(uint32_t entry) {
    return STINTI_LOAD(stinti_registry.entries[entry].is_bundled) &&
           stinti_registry.entries[entry].kind == STINT_GAUGE;
}

STINTI_LOCAL void stinti_sample_own_regions(stinti_thread_state *state) {
    state->sources.edge = STINTI_IN_EDGE;
    for (uint32_t entry = 0, count = STINTI_LOAD(stinti_registry.count); entry < count; entry++) {
        if (!stinti_is_bundled_gauge(entry)) continue;
        bool is_wanted = false;
        STINTI_EACH_OPEN_NODE (node, state) is_wanted = is_wanted || stinti_totals_in(node, entry);
        if (is_wanted) stinti_spread_reading(state->thread.current, entry, stinti_read_gauge(entry, 0), true);
    }
    state->sources.edge = 0;
}

/* Counts a process gauge's reading toward every region that was open at that tick. With the threads' lock. */
STINTI_NEVER_INLINE void stinti_raise_everywhere(uint32_t entry, int64_t reading, int64_t tick,
                                                 bool is_sample) {
    if (reading == STINT_UNAVAILABLE) return;
    STINTI_EACH_THREAD (state, STINTI_THREAD_RUNNING) {
        STINTI_EACH_OPEN_NODE (node, state) {
            if (!STINTI_LOAD(node->serial) || STINTI_LOAD(node->started) > tick) continue;
            stinti_totals *totals = stinti_totals_in(node, entry);
            stinti_raise_peaks(totals, reading, is_sample);
            uint64_t epoch = totals && !is_sample ? STINTI_LOAD(totals->epoch) : 0;
            if (epoch) stinti_raise(&totals->peak, stinti_read_gauge(entry, epoch));
        }
    }
    for (stinti_share *share = STINTI_LOAD(stinti_watched_shares); share; share = share->next_watched) {
        if (share->component != entry || STINTI_LOAD(share->open) <= 0) continue;
        stinti_raise(&share->peak, reading);
        if (is_sample) STINTI_ADD(share->samples, 1);
    }
}

/* A share of the process gauge that is open, on any thread or in flight; or NULL. */
STINTI_LOCAL stinti_share *stinti_find_open_share(uint32_t entry) {
    stinti_share *found = STINTI_LOAD(stinti_watched_shares);
    while (found && (found->component != entry || STINTI_LOAD(found->open) <= 0)) found = found->next_watched;
    if (found || !stinti_lock_threads()) return found;
    STINTI_EACH_THREAD (state, STINTI_THREAD_RUNNING) {
        STINTI_EACH_OPEN_NODE (node, state) {
            const stinti_totals *totals = stinti_totals_in(node, entry);
            if (totals && totals->share) found = totals->share;
        }
    }
    stinti_unlock_threads();
    return found;
}

STINTI_LOCAL void stinti_gauges_after_fork(void) { stinti_watched_shares = NULL; }

#endif
