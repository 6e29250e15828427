/* The thread that samples and takes checkpoints. It takes none of the program's signals, and it leaves when
 * the last measuring thread has, so that it never keeps a process alive. */
#ifndef STINTI_RUNTIME_BACKGROUND_H
#define STINTI_RUNTIME_BACKGROUND_H

#include "growth.h"
#include "output.h"

enum { STINTI_LONGEST_SLEEP = 250000000 };

static bool stinti_has_background STINTI_UNUSED;
static __thread bool stinti_is_background STINTI_UNUSED;
/* It outlasts the thread, which among short-lived ones may never live for a whole interval. */
static int64_t stinti_last_checkpoint STINTI_UNUSED;

STINTI_LOCAL bool stinti_needs_background(void) {
    return (stinti_option_value(STINTI_SAMPLE_INTERVAL) || stinti_option_value(STINTI_CHECKPOINT)) &&
           stinti_is_on() && __atomic_load_n(&stinti_seats.seated, __ATOMIC_SEQ_CST) &&
           !STINTI_LOAD(stinti_files.is_closed) &&
           (!stinti_identity.is_forked || STINTI_LOAD(stinti_phases.has_begun));
}

STINTI_LOCAL stinti_share *stinti_find_open_share(uint32_t entry) {
    stinti_share *found = STINTI_LOAD(stinti_watched_shares);
    while (found && (found->component != entry || STINTI_LOAD(found->open) <= 0)) found = found->next_watched;
    if (found || !stinti_lock_take(&stinti_seats.lock, STINTI_PATIENTLY)) return found;
    STINTI_EACH_SEAT (seat, STINTI_SEATED) {
        STINTI_EACH_OPEN_NODE (node, seat) {
            const stinti_totals *totals = stinti_totals_in(node, entry);
            if (totals && totals->share) found = totals->share;
        }
    }
    stinti_lock_release(&stinti_seats.lock);
    return found;
}

/* Outside its regions a gauge of the program's may not be set up yet, or any more. */
STINTI_LOCAL int64_t stinti_read_gauge_if_in_use(uint32_t entry) {
    if (stinti_is_built_in(entry)) return stinti_read_gauge(entry, 0);
    stinti_share *share = stinti_find_open_share(entry);
    if (!share) return STINT_UNAVAILABLE;
    STINTI_STORE(share->is_being_read, true);
    /* An addition, unlike a load, makes sure that a later stop sees the flag. */
    int64_t reading = STINTI_ADD(share->open, 0) > 0 ? stinti_read_gauge(entry, 0) : STINT_UNAVAILABLE;
    STINTI_STORE(share->is_being_read, false);
    return reading;
}

/* The program's own gauges are read before the lock is taken, because they may take locks of their own. */
STINTI_LOCAL void stinti_take_sample(void) {
    int64_t readings[STINTI_ENTRY_LIMIT], tick = stinti_ticks();
    stinti_sighting sighting = {stinti_os_now() - stinti_phases.loaded, stinti_serve_memory(STINTI_RESIDENT),
                                stinti_serve_heap(STINTI_HEAP_LIVE), NULL};
    uint32_t count = STINTI_LOAD(stinti_registry.count);
    for (uint32_t entry = 0; entry < count; entry++) {
        bool is_wanted =
            stinti_is_bundled_gauge(entry) && stinti_registry.entries[entry].scope == STINT_PROCESS;
        bool is_resident = entry == STINTI_PAGE_ENTRY || entry == STINTI_REGION_PEAK_ENTRY;
        readings[entry] = !is_wanted    ? STINT_UNAVAILABLE
                          : is_resident ? sighting.resident
                                        : stinti_read_gauge_if_in_use(entry);
    }
    if (!stinti_lock_take(&stinti_seats.lock, STINTI_PATIENTLY)) return;
    for (uint32_t entry = 0; entry < count; entry++)
        stinti_raise_everywhere(entry, readings[entry], tick, true);
    sighting.place = stinti_latest_place();
    stinti_add_sighting(sighting);
    stinti_lock_release(&stinti_seats.lock);
    stinti_check_growth_at(sighting.resident, "Inside ", stinti_name_of(sighting.place));
}

/* Whether a job that was last due at `*last` is due again. If not, shortens `*sleep` to end when it is. */
STINTI_NEVER_INLINE bool stinti_is_due(int64_t *last, int64_t interval, int64_t *sleep) {
    int64_t now = stinti_os_now(), late = now - *last - interval;
    if (!interval) return false;
    *sleep = late < 0 ? stinti_min(*sleep, -late) : 0;
    if (late >= 0) *last = late < interval ? now - late : now;
    return late >= 0;
}

STINTI_LOCAL void stinti_work_in_background(void) {
    int64_t last_sample = 0;
    if (!stinti_last_checkpoint) stinti_last_checkpoint = stinti_os_now();
    for (uint32_t seen = STINTI_LOAD(stinti_growth.alerts); stinti_needs_background();) {
        int64_t sleep = STINTI_LONGEST_SLEEP, interval = stinti_option_value(STINTI_CHECKPOINT);
        if (stinti_is_due(&last_sample, stinti_option_value(STINTI_SAMPLE_INTERVAL), &sleep))
            stinti_take_sample();
        uint32_t alerts = STINTI_LOAD(stinti_growth.alerts);
        if ((stinti_is_due(&stinti_last_checkpoint, interval, &sleep) || (interval && alerts != seen)) &&
            stinti_has_output_file()) {
            int64_t start = stinti_os_now();
            stinti_report_now(STINTI_AT_CHECKPOINT, NULL, 0);
            /* However large the tree, checkpoints leave the lock free half of the time. */
            int64_t end = stinti_os_now();
            stinti_last_checkpoint = stinti_max(stinti_last_checkpoint, end + (end - start) - interval);
        }
        seen = alerts;
        if (sleep) stinti_os_wait(&stinti_growth.alerts, seen, sleep);
    }
}

STINTI_LOCAL void *stinti_background_thread(void *unused) {
    stinti_is_background = true;
    do {
        stinti_work_in_background();
        __atomic_store_n(&stinti_has_background, false, __ATOMIC_SEQ_CST);
    } while (stinti_needs_background() && !STINTI_EXCHANGE(stinti_has_background, true));
    return unused;
}

STINTI_NEVER_INLINE void stinti_start_background(void) {
    if (!stinti_needs_background() || STINTI_EXCHANGE(stinti_has_background, true)) return;
    pthread_t thread;
    stinti_os_signal_mask signals;
    int saved = errno;
    stinti_os_hold_signals(&signals);
    stinti_set_heap_aside(1);
    int error = pthread_create(&thread, NULL, stinti_background_thread, NULL);
    stinti_set_heap_aside(-1);
    stinti_os_restore_signals(&signals);
    if (error)
        stinti_warn_of("cannot start the thread for samples and checkpoints", NULL, "", error);
    else
        pthread_detach(thread);
    if (error) STINTI_STORE(stinti_has_background, false);
    errno = saved;
}

#endif
