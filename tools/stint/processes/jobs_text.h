/* The jobs of a build, for people. */
#ifndef STINT_PROCESSES_JOBS_TEXT_H
#define STINT_PROCESSES_JOBS_TEXT_H

#include "processes.h"

/* What made it long: the longest jobs, and the idle slots. Nothing for a single job. */
void put_job_times(stinti_buffer *out, const struct stinti_processes *processes);

/* The largest jobs, and the -j that fits. */
void put_job_memory(stinti_buffer *out, const struct stinti_processes *processes);

#endif
