/* When a build's slots stood idle, and which job they waited for. */
#ifndef STINT_PROCESSES_IDLE_H
#define STINT_PROCESSES_IDLE_H

#include "processes.h"

/* A job, or one of its parts. */
typedef struct {
    int64_t start, end;
    uint32_t job; /* an index in `jobs.list` */
    bool is_part;
} slot_use;

/* Sets `jobs.slots`, to `given_slots` unless that is 0, and fills `jobs.idle`. Gives the most slots that jobs
 * and their parts filled at once. */
uint32_t find_idle_stretches(stinti_profile *profile, const slot_use *uses, size_t count,
                             uint32_t given_slots, stinti_arena *scratch);

#endif
