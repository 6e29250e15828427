/* Catches the exits of processes with ptrace. */
#ifndef STINT_RUN_LINUX_TRACING_H
#define STINT_RUN_LINUX_TRACING_H

#include "totals.h"

typedef struct {
    process_tracker *tracker;
    memory_totals *totals;
    bool keeps_privileges; /* a set-uid program gains no less while we trace it */
} process_tracer;

void start_tracer(process_tracer *tracer, memory_totals *totals);
/* For --watch trace: the process, and all that it starts. */
bool trace_family(pid_t pid);
/* Starts or ends the tracing of each process, as far as is safe for the program that it runs now. */
void review_tracing(process_tracer *tracer);
/* Whether a process other than the command needs us awake to go on. */
bool traces_descendants(const process_tracer *tracer);
/* Deals with a ptrace stop, whose `status` is from waitid, and lets the thread go on. Gives the signal if it
 * is a job-control stop. */
int handle_stop(process_tracer *tracer, pid_t thread, int status);

#endif
