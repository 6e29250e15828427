/* Reads one process's part. These are functions of its bytes alone, which may be anything. */
#ifndef STINT_RECORD_LINUX_PART_H
#define STINT_RECORD_LINUX_PART_H

#include "pools.h"

#include <stint/weights/read.h>

enum { NAME_ROOM = 256 };

typedef struct {
    pool_part log;
    logged_process process;
    stinti_logged_totals totals;
    char name[NAME_ROOM];
    /* What the command has seen from outside. A figure is 0 if it has not. */
    bool is_running;
    int64_t last_seen;
    cpu_times seen_cpu;
    int64_t seen_peak;
    stinti_memory now;             /* while it runs */
    stinti_code_namer *code_namer; /* or NULL */
} process_part;

/* Fills in the first four members. False if the process has not said who it is. */
bool open_part(pool_part log, process_part *part);

/* Figures of the program's own, without what came before its exec. Those of a process that has not said how
 * it ended are lower bounds, and 0 if nothing is known. */
cpu_times cpu_of_part(const process_part *part);
int64_t peak_of_part(const process_part *part);

/* Initialises `profile` with a row for the program, and the stacks under it. */
void read_stacks_of_part(const process_part *part, stinti_namer *namer, stinti_profile *profile);
/* Initialises `profile` with the regions that the program has handed over, under such a row; or gives false.
 */
bool read_regions_of_part(const process_part *part, stinti_profile *profile);

#endif
