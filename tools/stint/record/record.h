/* `stint record`: the stacks and the heap of a command that was not built with stint. */
#ifndef STINT_RECORD_RECORD_H
#define STINT_RECORD_RECORD_H

#include "../run/outputs.h"

int record_command(int argc, char **argv);

typedef struct {
    char **command; /* or NULL, with a pid */
    int pid;
    output_list outputs;
    bool without_heap, without_waits, waits_for_all;
    int64_t delay, duration; /* either may be 0 for none */
    int64_t checkpoint; /* how often the files are brought up to date, or 0 to leave that to the command */
    int64_t interval, heap_sample;
} record_request;

/* Only Linux has this. Gives the status to end with. */
int record(const record_request *request);

#endif
