/* Records a process that has none of our code in it: one that was running already, or a static or Go program.
 * Perf events give its CPU time and growth, and /proc its waits and figures. */
#ifndef STINT_RECORD_LINUX_OUTSIDER_H
#define STINT_RECORD_LINUX_OUTSIDER_H

#include "recording.h"

/* How often it should be followed, so that its samples find room. */
enum { OUTSIDER_GAP = 10000000 };

static inline bool is_recorded_from_outside(obstacle found) { return found == IS_STATIC || found == IS_GO; }

/* These set `run->outsider`, or give false after a message. */
bool attach_outsider(recording *run, int pid, int64_t interval);
/* For a child that is about to run such a program. */
bool expect_outsider(recording *run, int pid, int64_t interval, const char *name, obstacle found);

/* Takes its samples. When it has ended, or runs a program that records itself, it is added to `run->ended`
 * and `run->outsider` becomes NULL. */
void follow_outsider(recording *run);
/* Reads its CPU time and size, which takes longer the more threads it has. */
void measure_outsider(outsider *process);
/* Adds all but what is in the journal. */
void add_outsider(tally *sum, const outsider *process);
/* Leaves it to go on without events. */
void drop_outsider(recording *run);

#endif
