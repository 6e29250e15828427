/* Running a command and watching it: the part of `stint run` that depends on the system. */
#ifndef STINT_RUN_WATCH_H
#define STINT_RUN_WATCH_H

#include "processes.h"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

typedef struct {
    char **command;
    watch_method method;
    int64_t interval; /* 0 lets it follow the cost of polling */
} watch_request;

/* What the kernel counts for the command and the descendants that were waited for. */
typedef enum {
    TOTAL_USER,
    TOTAL_SYSTEM,
    TOTAL_MINOR_FAULTS,
    TOTAL_MAJOR_FAULTS,
    TOTAL_VOLUNTARY_SWITCHES,
    TOTAL_INVOLUNTARY_SWITCHES,
    TOTAL_READ_CHARS,
    TOTAL_WRITTEN_CHARS,
    TOTAL_READ_BYTES,
    TOTAL_WRITTEN_BYTES,
    TOTAL_COUNT
} kernel_total;

typedef struct {
    int status;           /* as a shell gives it */
    int signal;           /* that killed the command, or 0 */
    int64_t wall;         /* from its start to its end */
    int64_t largest_peak; /* of any one process, or STINT_UNAVAILABLE */
    int64_t totals[TOTAL_COUNT];
} watch_result;

/* Fills `profile->processes` with the list, the steps, the peak and how it watched. The command is the first
 * of the list. Gives false, after a message, when it could not be started; only `status` is then set.
 * Signals stay blocked afterwards, so that none keeps the report from being written. */
bool watch_command(const watch_request *request, stinti_profile *profile, watch_result *result);

/* The memory that a build could use now: what is available, or less under a cgroup's limit. The files are
 * looked for under `root`, which is "" for this machine. */
int64_t find_memory_limit(const char *root, limit_source *source);

#endif
