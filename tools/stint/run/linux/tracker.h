/* The command's living descendants: finding them in /proc, and keeping their records up to date. */
#ifndef STINT_RUN_LINUX_TRACKER_H
#define STINT_RUN_LINUX_TRACKER_H

#include "../../processes/processes.h"
#include "proc.h"

enum { MILLISECOND = 1000000, SECOND = 1000000000 };

typedef enum { UNTRACED, TRACED, RELEASING, LEFT_ALONE } tracing_state;
typedef enum { ALL_PROCESSES, UNTRACED_PROCESSES } process_choice;

typedef struct {
    pid_t pid;
    uint32_t record;
    int64_t started; /* with the pid, it tells a process from every other */
    uint64_t image;
    clockid_t cpu_clock;
    int64_t sampled; /* when */
    proc_memory memory;
    int64_t counted_rss, counted_pss, counted_peak; /* when the totals were last noted */
    int64_t inherited_peak;                         /* what a forked process showed at first */
    int64_t pss, anonymous_at_pss, shareable_at_pss, rss_at_pss;
    int64_t next_pss, anonymous_at_next_pss; /* a reading that may yet be thrown away */
    int64_t libraries_inspected;
    tracing_state tracing;
    unsigned signals;
    int64_t user_ticks, system_ticks;
    bool has_command, under_debugger, unreadable, ignores_children;
} live_process;

typedef struct {
    stinti_profile *profile;
    struct stinti_processes *processes;
    int64_t began; /* on the monotonic clock */
    int64_t boot_to_began;
    pid_t self, command;
    int64_t command_started;
    STINTI_LIST(live_process) live;
    uint32_t *slots; /* by pid: an index into `live` plus one, or 0 */
    struct {
        bool blind;       /* /proc is missing, or belongs to another pid namespace */
        bool follows_pid; /* the newest pid that read_load gives can be trusted */
        pid_t previous, newest;
        int64_t next_scan;
    } search;
    STINTI_LIST(memory_step) departures; /* the end and the counted sizes of those that were dropped */
    int64_t user_ticks, system_ticks;    /* of all that were ever listed */
    bool discards_children;              /* one of them had children while it ignored SIGCHLD */
} process_tracker;

int64_t time_now(const process_tracker *tracker);

/* Pointers to live processes last until the next one is added or dropped. */
bool start_tracker(process_tracker *tracker, stinti_profile *profile);
void start_clock(process_tracker *tracker);
void track_command(process_tracker *tracker, pid_t pid, char **command);
live_process *find_live(const process_tracker *tracker, pid_t pid);
process_record *record_of(const process_tracker *tracker, const live_process *process);
bool is_orphan(const process_tracker *tracker, pid_t pid, const proc_stat *stat);
/* Adds the process if it is a descendant; gives it, or NULL. */
live_process *adopt(process_tracker *tracker, pid_t pid);
/* Gives false if it is gone. `stat` may be NULL. */
bool sample_process(process_tracker *tracker, live_process *process, proc_stat *stat);
void mark_unreadable(process_tracker *tracker, live_process *process);
void drop_process(process_tracker *tracker, live_process *process);
void sample_processes(process_tracker *tracker, process_choice choice);
void find_new_processes(process_tracker *tracker, pid_t newest);

#endif
