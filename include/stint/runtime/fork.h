/* A forked child starts afresh. No lock is taken before the fork, so the parent never waits, and the child
 * may find anything half changed; it therefore lets go of all that, without freeing it. */
#ifndef STINTI_RUNTIME_FORK_H
#define STINTI_RUNTIME_FORK_H

#include "threads.h"

/* The thread keeps its seat, because each module points at it. Its open laps stay the parent's. */
STINTI_LOCAL void stinti_keep_only_own_seat(void) {
    stinti_seat *own = stinti_own_seat();
    STINTI_EACH_SEAT (seat, STINTI_SEATED) stinti_close_events(&seat->sources);
    stinti_seats.first = own;
    stinti_seats.seated = own != NULL;
    memset(stinti_seats.omitted, 0, sizeof stinti_seats.omitted);
    stinti_seats.has_run_short = false;
    if (!own) return;
    stinti_plant_tree(own);
    own->next = NULL;
    own->inherited_laps = own->thread.serial - own->first_serial;
    own->thread.last_stop = own->thread.upkeep_due = own->untimed_ticks = 0;
    own->sources.own_read_chars = own->sources.own_written_chars = 0;
    own->spare_tickets = NULL;
    own->ring = NULL;
}

STINTI_LOCAL void stinti_after_fork(void) {
    stinti_lock *const locks[] = {&stinti_seats.lock, &stinti_registry.lock, &stinti_clock.lock,
                                  &stinti_files.lock, &stinti_signals.lock};
    for (size_t i = 0; i < STINTI_COUNT_OF(locks); i++) locks[i]->owner = 0;
    stinti_identity.pid = stinti_os_pid();
    stinti_identity.is_forked = true;
    stinti_os_after_fork();
    stinti_paths_after_fork();
    stinti_peaks_after_fork();
    stinti_heap_counts_after_fork();
    stinti_tickets_after_fork();
    stinti_keep_only_own_seat();
    stinti_forget_departed();
    stinti_reset_phases();
    memset(&stinti_growth, 0, sizeof stinti_growth);
    memset(&stinti_series, 0, sizeof stinti_series);
    memset(&stinti_windows, 0, sizeof stinti_windows);
    stinti_watched_shares = NULL;
    stinti_has_background = stinti_files.is_closed = stinti_signals.has_reported_death = false;
    stinti_signals.is_dying = stinti_warnings.is_hurried = false;
    stinti_signals.handled = 0;
    stinti_last_checkpoint = 0;
    stinti_memberships_after_fork();
}

#endif
