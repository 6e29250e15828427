/* The profile of a recording: one run, whose top rows are its programs. */
#ifndef STINT_RECORD_LINUX_RESULT_H
#define STINT_RECORD_LINUX_RESULT_H

#include "tally.h"

/* What the command knows without the pools. */
typedef struct {
    const char *program;
    int64_t start_time, wall;
    cpu_times waited; /* of the descendants that were waited for */
    int64_t peak;     /* of any of them, or 0 */
    uint64_t turned_away;
    bool is_last, has_others; /* processes that run, whether or not they have a part yet */
} outside_view;

/* Initialises `profile`. The caller adds the command and how it ended. */
void make_result(tally *sum, const outside_view *outside, stinti_profile *profile);

#endif
