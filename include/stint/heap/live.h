/* The starts and stops of heap_live, with no lock and no system call.
 *
 * Each thread has a watermark of its own for the laps that it starts. Its mark is the highest size that the
 * thread itself has reached, or that the others have put in the history. */
#ifndef STINTI_HEAP_LIVE_H
#define STINTI_HEAP_LIVE_H

#include "family.h"

/* A meter's epoch is that of a ledger's watermark, and below it the ledger's number. The common ledger has no
 * watermark, and stands for a time of the history. */
STINTI_ALWAYS_INLINE uint64_t stinti_epoch_in(const stinti_ledger *ledger, uint64_t epoch) {
    return epoch * STINTI_LEDGER_LIMIT + ledger->number;
}

/* Once for each thread. */
STINTI_NEVER_INLINE stinti_ledger *stinti_begin_watching(void) {
    if (stinti_user.is_inside) return NULL;
    stinti_enter_allocator();
    if (!stinti_user.ledger && !stinti_user.has_left && STINTI_LOAD(stinti_ledgers.has_key))
        stinti_take_ledger();
    stinti_ledger *ledger = stinti_user.ledger;
    if (ledger && !ledger->watermark.steps) {
        ledger->watermark.steps = (stinti_step *)stinti_os_map(STINTI_STEP_LIMIT * sizeof(stinti_step));
        if (ledger->watermark.steps) STINTI_ADD(stinti_ledgers.watchers, 1);
    }
    stinti_leave_allocator();
    return ledger && ledger->watermark.steps ? ledger : NULL;
}

STINTI_ALWAYS_INLINE int64_t stinti_mark_of_ledger(const stinti_ledger *ledger) {
    int64_t own = STINTI_LOAD(ledger->own_mark);
    return stinti_max(own, stinti_highest_live_since(STINTI_LOAD(ledger->last_start)));
}

/* Gives the lap's epoch. */
STINTI_ALWAYS_INLINE uint64_t stinti_begin_live_lap(void) {
    stinti_ledger *own = stinti_user.ledger, *busy = STINTI_LOAD(stinti_ledgers.latest_busy);
    if (STINTI_UNLIKELY(!own || !own->watermark.steps)) own = stinti_begin_watching();
    int64_t time = stinti_cut_history();
    /* The only busy thread records each new mark, so it needs to know that a lower one counts again. */
    if (busy != own && busy && STINTI_PEEK(stinti_ledgers.most_busy) == 1) STINTI_POKE(busy->mark, 0);
    if (STINTI_UNLIKELY(!own || stinti_user.is_at_edge)) {
        stinti_raise(&stinti_ledgers.watchers, 2);
        return stinti_epoch_in(&stinti_ledgers.common, (uint64_t)time + 1);
    }
    STINTI_STORE(stinti_user.is_at_edge, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    stinti_begin_epoch(&own->watermark, stinti_mark_of_ledger(own));
    STINTI_STORE(own->last_start, time);
    STINTI_STORE(own->own_mark, 0);
    STINTI_POKE(own->mark, 0);
    uint64_t epoch = own->watermark.epoch;
    STINTI_STORE(stinti_user.is_at_edge, false);
    return stinti_epoch_in(own, epoch);
}

/* Another thread only reads the watermark. It takes the mark first: that covers the steps that a start joins.
 */
STINTI_ALWAYS_INLINE int64_t stinti_peak_of_live_lap(uint64_t epoch, bool is_stop) {
    stinti_ledger *ledger = STINTI_LOAD(stinti_numbered_ledgers[epoch % STINTI_LEDGER_LIMIT]);
    epoch /= STINTI_LEDGER_LIMIT;
    if (STINTI_UNLIKELY(!ledger)) return stinti_highest_live_since((int64_t)epoch - 1);
    bool was_at_edge = stinti_user.is_at_edge;
    STINTI_STORE(stinti_user.is_at_edge, true);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    int64_t peak = stinti_peak_since(&ledger->watermark, epoch, stinti_mark_of_ledger(ledger),
                                     is_stop && ledger == stinti_user.ledger && !was_at_edge);
    STINTI_STORE(stinti_user.is_at_edge, was_at_edge);
    return peak;
}

STINTI_ALWAYS_INLINE void stinti_watch_live(stint_meter *meter, stinti_action action) {
    if (action == STINTI_START) meter->stinti_epoch = stinti_begin_live_lap();
    int64_t level = stinti_live_now(), peak = STINT_UNAVAILABLE;
    if (action != STINTI_START && meter->stinti_epoch)
        peak = stinti_peak_of_live_lap(meter->stinti_epoch, action == STINTI_STOP);
    stinti_meter_watch(meter, action, level, peak);
}

#endif
