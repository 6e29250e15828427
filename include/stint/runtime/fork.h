/* A forked child starts afresh. No lock is taken before the fork, so the parent never waits, and the child
 * may find anything half changed; it therefore lets go of all that, without freeing it. */
#ifndef STINTI_RUNTIME_FORK_H
#define STINTI_RUNTIME_FORK_H

#include "measure/thread_lifetime.h"
#include "report/output.h"

STINTI_LOCAL void stinti_after_fork(void) {
    stinti_os_after_fork();
    stinti_paths_after_fork();
    stinti_clock_after_fork();
    stinti_peaks_after_fork();
    stinti_process_after_fork();
    stinti_streams_after_fork();
    stinti_references_after_fork();
    stinti_registry_after_fork();
    stinti_features_after_fork();
    stinti_async_laps_after_fork();
    stinti_gauges_after_fork();
    stinti_files_after_fork();
    stinti_thread *thread = stinti_threads_after_fork();
    STINTI_NOTIFY(after_fork, (thread));
}

#endif
