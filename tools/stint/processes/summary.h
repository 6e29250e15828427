/* The report of `stint run`. */
#ifndef STINT_PROCESSES_SUMMARY_H
#define STINT_PROCESSES_SUMMARY_H

#include "processes.h"

/* Whether `stint run` wrote the profile, or each of those that were merged into it. */
bool is_of_commands(const stinti_profile *profile);

/* Time, memory, faults and I/O in all, for such a profile. */
void put_command_totals(stinti_buffer *out, const stinti_profile *profile);

void put_run_report(stinti_buffer *out, const stinti_profile *profile);

#endif
