/* Adds processes up to one run. Times and counts add. Sizes do not, unless their processes lived together. */
#ifndef STINT_RECORD_LINUX_TALLY_H
#define STINT_RECORD_LINUX_TALLY_H

#include "../obstacles.h"
#include "part.h"

/* Which values of stacks to take, and how. */
enum {
    ADD_FLOWS = 1,     /* times and counts */
    ADD_PEAKS = 2,     /* what was held at the peak, and made resident */
    ADD_RETAINED = 4,  /* what is not freed */
    MOST_RETAINED = 8, /* the same, where it is more than there was */
    TAKE_FLOWS = 16,   /* takes times and counts away */
    ADD_ALL = ADD_FLOWS | ADD_PEAKS | ADD_RETAINED
};

typedef struct {
    const char *name;
    obstacle found;
    int64_t balance;
} launch_count;

/* All but the two profiles and the launches can be copied. */
typedef struct {
    stinti_profile stacks;  /* under a row for each program, with its figures */
    stinti_profile regions; /* a merge of those that programs handed over */
    STINTI_LIST(launch_count) launches;
    stinti_index launch_index;
    struct tally_sums {
        uint64_t processes, running, with_regions;
        cpu_times cpu;
        stinti_memory memory; /* of those that run, but the peak is of any one */
        stinti_heap heap; /* `live` and what follows from it are of the latest to end, or those that run */
        int64_t retained_by_running,
            most_retained; /* the latter by those together, or by one that has ended */
        int64_t last_end;
    } sums;
} tally;

void begin_tally(tally *sum);
void copy_tally(tally *copy, const tally *original);
void release_tally(tally *sum);

void add_launch(tally *sum, const char *name, obstacle found, int64_t change);
/* `stacks` is what read_stacks_of_part gave. All of it is added but its peaks. */
void add_process(tally *sum, const process_part *part, stinti_profile *stacks);
/* Adds the rows and the notes of `from` with ADD_FLOWS, and otherwise only finds its rows. */
void add_stacks(stinti_profile *into, const stinti_profile *from, unsigned rules);
/* Gives a program's row the figure of one process. */
void set_figure(stinti_profile *profile, uint32_t row, const char *label, int64_t figure, unsigned flags);

#endif
