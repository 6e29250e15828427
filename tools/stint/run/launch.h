/* Runs a command as if stint were not there: descriptors, signals, job control and the status pass through.
 *
 *     if (!can_write_outputs(&outputs)) return STATUS_TROUBLE;
 *     if (!prepare_launch(&child, command, &outputs)) return STATUS_CANNOT_EXECUTE;
 *     open_gate(&child);
 *     await_command(&child);
 *     if (!has_run(&child)) return child.status;
 *     describe_launch(&child, &profile);
 *     return end_like_command(&child, write_reports(&outputs, &profile, put_text));
 *
 * Only Linux has these functions. */
#ifndef STINT_RUN_LAUNCH_H
#define STINT_RUN_LAUNCH_H

#include "outputs.h"

#include <sys/types.h>

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

/* What the child tells, through shared memory: a pipe would add to the command's I/O. */
typedef struct {
    /* A process's ru_maxrss includes what it held before exec, which for the command is a copy of stint. So
     * a figure up to this one says nothing about the command. */
    int64_t inherited_peak;
    int error; /* why the command could not be run, or 0 */
} launch_report;

typedef struct {
    char **command;
    pid_t pid;
    int status; /* once it has ended, as a shell gives it */
    int signal; /* that killed it, or 0 */
    int gate;   /* a pipe, from which the child reads one byte */
    const launch_report *report;
    bool asked_to_stop, interrupted;
} launch;

/* Forks a child, with the present environment, that waits for open_gate before it runs the command. From here
 * on all signals are blocked, so that none keeps the report from being written, and of the inherited
 * descriptors only stderr and those of `outputs` stay open. False after a message. */
bool prepare_launch(launch *child, char **command, const output_list *outputs);
void open_gate(launch *child);

/* Passes on signals and follows stops until the command has ended. */
void await_command(launch *child);
/* The same, but gives false if it is still running after about that many nanoseconds. */
bool await_command_for(launch *child, int64_t timeout);

/* False, after a message, if the command was not found or could not be run. */
bool has_run(const launch *child);
/* Sets the command, pid, host and ending of the profile's run. */
void describe_launch(const launch *child, stinti_profile *profile);
/* Gives the status to end with. Does not return if Ctrl-C killed the command. */
int end_like_command(const launch *child, bool outputs_written);

/* The parts of await_command, for a caller that does the waiting itself. */

/* Sleeps until a child changes state or the nanoseconds are up. Signals that come meanwhile are passed on. */
void await_signal(launch *child, int64_t timeout);
/* Stops this process for as long as the command is stopped by `signal`. While `is_needed`, it does so only if
 * it was told to stop too; it then gives false, and should be called again. */
bool follow_stop(launch *child, int signal, bool is_needed);
void note_wait_status(launch *child, int wait_status);

#endif
