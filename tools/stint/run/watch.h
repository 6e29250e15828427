/* Watching a command: the part of `stint run` that depends on the system. */
#ifndef STINT_RUN_WATCH_H
#define STINT_RUN_WATCH_H

#include "../processes/processes.h"
#include "launch.h"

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
    int64_t wall;         /* from its start to its end */
    int64_t largest_peak; /* of any one process, or STINT_UNAVAILABLE */
    int64_t totals[TOTAL_COUNT];
    int64_t listed_user, listed_system; /* of the listed processes, to the nearest clock tick */
    bool discards_children; /* a parent ignored SIGCHLD, so the kernel counted its children for nobody */
} watch_result;

/* Lets a prepared child run to its end, and fills `processes_in(profile)` with the list, the steps, the peak
 * and how it watched. The command is the first of the list. Gives false, after a message, if memory is short.
 */
bool watch_command(const watch_request *request, launch *child, stinti_profile *profile,
                   watch_result *result);

/* The memory that a build could use now: what is available, or less under a cgroup's limit. The files are
 * looked for under `root`, which is "" for this machine. */
int64_t find_memory_limit(const char *root, limit_source *source);

#endif
