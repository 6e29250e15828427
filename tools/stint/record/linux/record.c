/* The steps of `stint record`, from the launch to the report. */
#include "../record.h"

#include "../../common/message.h"
#include "../../common/output.h"
#include "../../export/formats.h"
#include "../../run/launch.h"
#include "../../stacks/stacks.h"
#include "../library.h"
#include "../obstacles.h"
#include "../parts.h"

#include <stint/format/stacks.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND, PROGRAM_ROWS = 12 };

typedef struct {
    launch child;
    char folder[FOLDER_ROOM];
    int64_t start;
    /* The outputs, with the names that they keep from one checkpoint to the next. */
    output_list outputs;
    char patterns[MOST_OUTPUTS][2 * (PATH_MAX + 2)];
} recording;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t nanoseconds_of(struct timeval time) {
    return (int64_t)time.tv_sec * SECOND + time.tv_usec * 1000;
}

/* The tree is shown only where there is more than one program or region to tell apart. */
static void put_text(stinti_buffer *out, const stinti_profile *profile) {
    const stinti_stacks *stacks = stinti_find_stacks(profile);
    stinti_report report;
    stinti_begin_report(
        &report, out, profile,
        &(stinti_text_options){.sort = "cpu_clock", .max_rows = PROGRAM_ROWS, .of_processes = true});
    stinti_put_heading(&report);
    if (profile->regions.count > 1 || !stacks) stinti_put_row_views(&report, STINTI_VIEW_TREE);
    report.options = (stinti_text_options){.page_width = report.options.page_width};
    bool has_heap = profile->heap.reason || (stacks && (stacks->has_heap || stacks->heap_remark));
    stinti_put_sections(&report, STINTI_VIEW_DEFAULT | (has_heap ? STINTI_VIEW_HEAP : 0));
    stinti_put_remarks(&report);
    stinti_arena_release(&report.scratch);
}

static void add_note(stinti_profile *profile, const char *phrase, int64_t figure) {
    char bytes[256];
    stinti_buffer note = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put_phrase(&note, phrase, figure, 0);
    stinti_profile_add_text(profile, &profile->run.notes, stinti_buffer_text(&note));
}

/* The kernel has the CPU time of all that were waited for. Loading a program takes some that no part has. */
static void account_for_cpu(const recording *run, stinti_profile *profile) {
    enum { LOADING = 5 * MILLISECOND, WORTH_SAYING = 50 * MILLISECOND };
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    stinti_times all = {now() - run->start, nanoseconds_of(usage.ru_utime), nanoseconds_of(usage.ru_stime)};
    if (!profile->regions.count) {
        profile->run.total = all;
        profile->run.processes = 1;
        add_program_row(profile);
        if (!profile->run.notes.count)
            add_note(
                profile,
                "There are no stacks: the program got SIGKILL before its first checkpoint, left by a raw "
                "system call, could not reach the temporary folder, or had STINT_ENABLED=0.",
                0);
        return;
    }
    if (profile->run.processes > 1) profile->run.total.wall = all.wall; /* not the sum over them */
    int64_t seen = stinti_add_figures(profile->run.total.user, profile->run.total.system);
    int64_t unseen = all.user + all.system - seen;
    if (seen >= 0 && unseen > WORTH_SAYING + seen / 10 + LOADING * (int64_t)profile->run.processes)
        add_note(profile, "Another $t of CPU time was used where stint could not record it.", unseen);
}

/* The formats that have no place for stacks beside regions get the stacks, which are what was asked for. */
static bool write_output(const char *pattern, const stinti_profile *profile) {
    const output_list one = {{pattern}, 1};
    output_format format = format_of_path(pattern);
    const stinti_stacks *stacks = stinti_find_stacks(profile);
    if ((format != FORMAT_FOLDED && format != FORMAT_PPROF && format != FORMAT_CSV) || !stacks ||
        !stacks->has_cpu)
        return write_reports(&one, profile, put_text);
    stinti_profile tree;
    bool written =
        stacks_as_regions(profile, cpu_weight(), format == FORMAT_PPROF, &tree) != STINTI_NO_COMPONENT &&
        write_reports(&one, &tree, put_text);
    stinti_profile_release(&tree);
    return written;
}

static bool is_file(const char *path) {
    struct stat file;
    return !is_standard_output(path) && !is_standard_error(path) && strncmp(path, "/dev/fd/", 8) != 0 &&
           (stat(path, &file) || S_ISREG(file.st_mode));
}

static bool write_checkpoint(const recording *run) {
    stinti_profile profile;
    bool written = true;
    gather_parts(run->folder, &profile);
    describe_launch(&run->child, &profile);
    profile.run.ended = STINTI_ENDED_RUNNING;
    profile.run.signal = profile.run.status = STINT_UNAVAILABLE;
    for (size_t i = 0; i < run->outputs.count && profile.regions.count && !profile.arena.exhausted; i++)
        if (is_file(run->outputs.patterns[i])) written &= write_output(run->outputs.patterns[i], &profile);
    stinti_profile_release(&profile);
    return written;
}

/* However many parts there are, they take at most a fifth of a core. */
static void await_with_checkpoints(recording *run, int64_t interval) {
    for (int64_t due = now() + interval + interval / 4;
         interval && !await_command_for(&run->child, stinti_max(due - now(), 1));) {
        int64_t start = now();
        if (start < due) continue;
        if (!write_checkpoint(run)) break;
        due = start + stinti_max(interval, 5 * (now() - start));
    }
    await_command(&run->child);
}

static bool write_last_report(const recording *run) {
    stinti_profile profile;
    bool written = true;
    size_t checkpoints = gather_parts(run->folder, &profile);
    profile.run.signal = profile.run.status = STINT_UNAVAILABLE;
    describe_launch(&run->child, &profile);
    account_for_cpu(run, &profile);
    if (checkpoints)
        add_note(&profile,
                 "Only the last checkpoint is known of $n of the processes: they were killed, or are still "
                 "running.",
                 (int64_t)checkpoints);
    if (profile.arena.exhausted) complain("out of memory: the report is incomplete");
    for (size_t i = 0; i < run->outputs.count; i++)
        written &= write_output(run->outputs.patterns[i], &profile);
    stinti_profile_release(&profile);
    return written;
}

static void settle_names(recording *run, const output_list *outputs) {
    for (size_t i = 0; i < outputs->count; i++) {
        char path[PATH_MAX + 2], *end = run->patterns[i];
        for (const char *at = choose_path(path, outputs->patterns[i], run->child.pid); *at; at++)
            if ((*end++ = *at) == '%') *end++ = '%';
        run->outputs.patterns[run->outputs.count++] = run->patterns[i];
    }
}

int record(const record_request *request) {
    static recording run;
    if (!can_write_outputs(&request->outputs) || !make_folder(run.folder)) return STATUS_TROUBLE;
    setenv(FOLDER_VARIABLE, run.folder, true);
    int status = STATUS_TROUBLE;
    bool is_ready = note_obstacle(run.folder, request->command[0], true) == IS_FOREIGN ||
                    preload_library(request->without_heap);
    if (is_ready) status = STATUS_CANNOT_EXECUTE;
    if (!is_ready || !prepare_launch(&run.child, request->command, &request->outputs)) {
        remove_folder(run.folder);
        return status;
    }
    settle_names(&run, &request->outputs);
    run.start = now();
    open_gate(&run.child);
    await_with_checkpoints(&run, request->checkpoint);
    bool written = !has_run(&run.child) || write_last_report(&run);
    remove_folder(run.folder);
    return end_like_command(&run.child, written);
}
