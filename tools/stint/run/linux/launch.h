/* Starts the command as if stint were not there, and keeps it so: signals and job control pass through. */
#ifndef STINT_RUN_LINUX_LAUNCH_H
#define STINT_RUN_LINUX_LAUNCH_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int gate, report; /* pipes to and from the child */
    /* A process's ru_maxrss includes what it held before exec, which for the command is a copy of stint. So
     * a figure up to this one says nothing about the command. */
    int64_t inherited_peak;
    bool asked_to_stop;
} launch;

/* Forks a child that waits for open_gate before it runs the command. All signals are blocked from here on. */
bool prepare_launch(launch *child, char **command);
void open_gate(launch *child);
/* Why the command could not be run, or 0; for a child that has ended. */
int launch_error(launch *child);

/* Sleeps until a child changes state or the time is up. Signals that come meanwhile are passed on. */
void await_signal(launch *child, int64_t timeout);
/* Stops this process as the command was stopped, if a shell may be waiting for that. */
void follow_stop(launch *child, int signal);

#endif
