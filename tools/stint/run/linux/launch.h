/* Starts the command as if stint were not there, and keeps it so: signals and job control pass through. */
#ifndef STINT_RUN_LINUX_LAUNCH_H
#define STINT_RUN_LINUX_LAUNCH_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* What the child tells, through shared memory: a pipe would add to the command's I/O. */
typedef struct {
    /* A process's ru_maxrss includes what it held before exec, which for the command is a copy of stint. So
     * a figure up to this one says nothing about the command. */
    int64_t inherited_peak;
    int error; /* why the command could not be run, or 0 */
} launch_report;

typedef struct {
    pid_t pid;
    int gate; /* a pipe, from which the child reads one byte */
    const launch_report *report;
    bool asked_to_stop;
} launch;

/* Forks a child that waits for open_gate before it runs the command. All signals are blocked from here on. */
bool prepare_launch(launch *child, char **command);
void open_gate(launch *child);

/* Sleeps until a child changes state or the time is up. Signals that come meanwhile are passed on. */
void await_signal(launch *child, int64_t timeout);
/* Stops this process as the command was stopped, if a shell may be waiting for that. */
void follow_stop(launch *child, int signal);

#endif
