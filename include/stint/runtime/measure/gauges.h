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

/* Gives the node's totals for the gauge, if it has that. Between measured laps there is no lap's peak. */
STINTI_LOCAL stinti_totals *stinti_raise_peaks(stinti_node *node, uint32_t entry, int64_t reading,
                                               bool is_sample) {
    stinti_totals *totals = reading == STINT_UNAVAILABLE ? NULL : stinti_totals_in(node, entry);
    if (!totals) return NULL;
    stinti_raise(&totals->peak, reading);
    if (STINTI_LOAD(node->serial) && STINTI_LOAD(node->started) != STINT_UNAVAILABLE)
        stinti_raise(&totals->lap_peak, reading);
    if (is_sample) STINTI_ADD(totals->samples, 1);
    return totals;
}

/* Counts a reading toward `node`, if it is open, and the open regions around it. */
STINTI_LOCAL void stinti_spread_reading(stinti_node *node, uint32_t entry, int64_t reading, bool is_sample) {
    bool is_shared = stinti_registry.entries[entry].scope == STINT_PROCESS;
    int64_t now = is_sample ? stinti_ticks() : 0;
    for (; node->parent; node = node->parent) {
        stinti_totals *totals = node->serial ? stinti_raise_peaks(node, entry, reading, is_sample) : NULL;
        if (totals && is_sample) stinti_note_reading(&totals->level, reading, now);
        /* The regions around this one may be open on other threads. */
        if (node->flags & STINTI_PLACED && is_shared) stinti_raise_shares(node->path->parent, entry, reading);
    }
}

STINTI_WARM void stinti_spread_around(stinti_node *node, uint32_t entry, int64_t reading) {
    if (node->flags & STINTI_PLACED && stinti_registry.entries[entry].scope == STINT_PROCESS)
        stinti_raise_shares(node->path->parent, entry, reading);
    stinti_spread_reading(node->parent, entry, reading, false);
}

/* What a reading in the node has to pass for that: the highest in the lap around it, which has passed that on
 * itself. */
STINTI_LOCAL const int64_t *stinti_bar_of(stinti_node *node, uint32_t entry) {
    static const int64_t lowest = INT64_MIN, highest = INT64_MAX;
    for (; !(node->flags & STINTI_PLACED); node = node->parent) {
        if (!node->parent->parent) return &highest;
        const stinti_totals *totals = stinti_totals_in(node->parent, entry);
        if (totals) return &totals->lap_peak;
    }
    return &lowest;
}

STINTI_ALWAYS_INLINE void stinti_tell_regions_around(stinti_node *node, const stinti_totals *totals,
                                                     const stinti_part *part, int64_t reading) {
    if (STINTI_UNLIKELY(reading > STINTI_PEEK(*totals->bar)))
        stinti_spread_around(node, part->entry, reading);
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

/* Once, however many threads are in the region. */
STINTI_LOCAL void stinti_note_sampled_level(stinti_share *share, int64_t reading, int64_t tick) {
    if (share && share->level.last_tick != tick) stinti_note_reading(&share->level, reading, tick);
}

/* Counts a process gauge's reading toward every region that was open at that tick. With the threads' lock. */
STINTI_NEVER_INLINE void stinti_raise_everywhere(uint32_t entry, int64_t reading, int64_t tick,
                                                 bool is_sample) {
    if (reading == STINT_UNAVAILABLE) return;
    STINTI_EACH_THREAD (state, STINTI_THREAD_RUNNING) {
        STINTI_EACH_OPEN_NODE (node, state) {
            if (!STINTI_LOAD(node->serial) || STINTI_LOAD(node->started) > tick) continue;
            stinti_totals *totals = stinti_raise_peaks(node, entry, reading, is_sample);
            if (totals && is_sample) stinti_note_sampled_level(totals->share, reading, tick);
            uint64_t epoch = totals && !is_sample ? STINTI_LOAD(totals->epoch) : 0;
            if (epoch) stinti_raise(&totals->peak, stinti_read_gauge(entry, epoch));
        }
    }
    for (stinti_share *share = STINTI_LOAD(stinti_watched_shares); share; share = share->next_watched) {
        if (share->component != entry || STINTI_LOAD(share->open) <= 0) continue;
        stinti_raise(&share->peak, reading);
        if (!is_sample) continue;
        STINTI_ADD(share->samples, 1);
        stinti_note_sampled_level(share, reading, tick);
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
