/* Watches the pools while the command runs. A process that has ended is added to a tally, and its blocks are
 * returned; so the command's memory follows the distinct stacks, however many processes there were. */
#ifndef STINT_RECORD_LINUX_RECORDING_H
#define STINT_RECORD_LINUX_RECORDING_H

#include "../../waits/waits.h"
#include "changes.h"
#include "generated.h"
#include "tally.h"

#include <stint/weights/names.h>

/* What a look has learnt of a part, for the next. */
typedef struct {
    bool was_running;
    uint32_t modules;
    cpu_times cpu;
    int64_t peak;
    generated_code *code;
    part_changes *changes;
    watched_process *threads;
    bool was_watched;
} part_memo;

typedef struct outsider outsider;

typedef struct {
    stinti_file_namer namer; /* first, so that it leads to the rest */
    int64_t named_pid;       /* whose view of the files the namer may try, or 0 */
    char other_path[4200];
    shared_pool pools[POOLS];
    part_memo *memos[POOLS]; /* by first block */
    tally ended;
    journal book;
    wait_engine *waits; /* or NULL */
    outsider *outsider; /* or NULL */
    /* The peaks of the heaviest processes that lived together. */
    stinti_profile peaks;
    int64_t heaviest;
} recording;

/* Without pools. False after a message. */
bool begin_recording(recording *run);
/* Takes in the processes that have ended. With `sum`, it also initialises that with all so far. */
void look_at_recording(recording *run, tally *sum);
/* From /proc/PID/status. It only raises `peak`. False if the first thread has given up its memory. */
bool parse_sizes(const char *status, stinti_memory *now, int64_t *peak);

#endif
