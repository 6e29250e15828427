/* Merges what several runs saw onto one time line, and finds the memory that they needed together. */
#include "processes.h"

#include "jobs.h"

#include <stint/profile/merge_tree.h>

#include <stdlib.h>

#define NONE STINT_UNAVAILABLE

const char *const watch_method_names[] = {"auto", "poll", "trace", "mixed", NULL};
const char *const limit_source_names[] = {"available", "cgroup", "option", NULL};

const process_record blank_process = {.name = "?",
                                      .pid = NONE,
                                      .ppid = NONE,
                                      .cpu = NONE,
                                      .peak_rss = NONE,
                                      .rss_at_peak = NONE,
                                      .family_peak = NONE,
                                      .parent = NO_PROCESS,
                                      .job = NO_PROCESS};

struct stinti_processes *processes_in(const stinti_profile *profile) {
    return stinti_find_section(profile, &processes_section);
}

struct stinti_processes *processes_of(stinti_profile *profile) {
    struct stinti_processes *processes = stinti_add_section(profile, &processes_section);
    if (processes && !processes->watch.runs) processes->watch.runs = 1;
    return processes;
}

static uint32_t renumbered(uint32_t index, size_t first) {
    return index == NO_PROCESS ? NO_PROCESS : index + (uint32_t)first;
}

static void copy_processes(stinti_profile *into, const struct stinti_processes *from, int64_t shift) {
    size_t first = processes_in(into)->list.count;
    for (size_t i = 0; i < from->list.count; i++) {
        const process_record *process = &from->list.items[i];
        const char *name = stinti_profile_text(into, process->name);
        process_record *copy = name ? STINTI_APPEND(&into->arena, processes_in(into)->list) : NULL;
        if (!copy) return;
        *copy = *process;
        copy->name = name;
        copy->command = (stinti_texts){0};
        for (size_t word = 0; word < process->command.count; word++)
            stinti_profile_add_text(into, &copy->command, process->command.items[word]);
        copy->start = stinti_add_figures(process->start, shift);
        copy->end = stinti_add_figures(process->end, shift);
        copy->parent = renumbered(process->parent, first);
        copy->job = renumbered(process->job, first);
    }
    for (size_t i = 0; i < from->steps.count; i++) {
        memory_step *copy = STINTI_APPEND(&into->arena, processes_in(into)->steps);
        if (!copy) return;
        *copy = from->steps.items[i];
        copy->time = stinti_add_figures(copy->time, shift);
    }
}

/* What was available is highest before the build's own jobs take from it. */
static bool knows_limit_better(const struct stinti_processes *a, const struct stinti_processes *b) {
    bool a_was_told = a->jobs.memory_source == LIMIT_OPTION,
         b_was_told = b->jobs.memory_source == LIMIT_OPTION;
    return a_was_told != b_was_told ? a_was_told : a->jobs.memory > b->jobs.memory;
}

static void merge_figures(struct stinti_processes *into, const struct stinti_processes *from, int64_t shift) {
    if (from->peak.rss > into->peak.rss) {
        into->peak.rss = from->peak.rss;
        into->peak.time = stinti_add_figures(from->peak.time, shift);
    }
    if (from->peak.pss > into->peak.pss) {
        into->peak.pss = from->peak.pss;
        into->peak.pss_time = stinti_add_figures(from->peak.pss_time, shift);
    }
    if (into->watch.method != from->watch.method) into->watch.method = WATCH_MIXED;
    into->watch.runs += from->watch.runs;
    into->watch.interval = stinti_max(into->watch.interval, from->watch.interval);
    into->watch.longest_gap = stinti_max(into->watch.longest_gap, from->watch.longest_gap);
    into->watch.unseen_cpu = stinti_add_figures(into->watch.unseen_cpu, from->watch.unseen_cpu);
    into->watch.unreadable += from->watch.unreadable;
    into->watch.refused += from->watch.refused;
    if (from->jobs.asked > into->jobs.asked) into->jobs.asked = from->jobs.asked;
    if (knows_limit_better(from, into)) {
        into->jobs.memory = from->jobs.memory;
        into->jobs.memory_source = from->jobs.memory_source;
    }
}

/* Until they are settled, times count from the start of whichever run came first in the merge. */
void merge_process_lists(const stinti_merger *merger, void *ours, const void *theirs) {
    struct stinti_processes *all = ours;
    const struct stinti_processes *other = theirs;
    int64_t shift = 0;
    if (all->watch.began >= 0 && other->watch.began >= 0)
        shift = stinti_round((double)(other->watch.began - all->watch.began) * 1000);
    merge_figures(all, other, shift);
    copy_processes(merger->into, other, shift);
}

static void start_at_zero(struct stinti_processes *processes) {
    int64_t shift = 0;
    for (size_t i = 0; i < processes->list.count; i++)
        shift = stinti_max(shift, -processes->list.items[i].start);
    for (size_t i = 0; i < processes->list.count; i++) {
        process_record *process = &processes->list.items[i];
        process->start = stinti_add_figures(process->start, shift);
        process->end = stinti_add_figures(process->end, shift);
    }
    for (size_t i = 0; i < processes->steps.count; i++)
        processes->steps.items[i].time = stinti_add_figures(processes->steps.items[i].time, shift);
    processes->peak.time = stinti_add_figures(processes->peak.time, shift);
    processes->peak.pss_time = stinti_add_figures(processes->peak.pss_time, shift);
    processes->watch.began = stinti_add_figures(processes->watch.began, -shift / 1000);
}

static int compare_steps(const void *first, const void *second) {
    const memory_step *a = first, *b = second;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return a->rss < b->rss ? -1 : a->rss > b->rss;
}

static void add_to_series(stinti_profile *profile, const memory_step *level) {
    stinti_point *point = STINTI_APPEND(&profile->arena, profile->series);
    if (point)
        *point = (stinti_point){
            .time = level->time, .resident = level->rss, .heap_live = NONE, .region = STINTI_NO_REGION};
}

/* The series keeps the lowest and the highest level of each stretch of steps. */
static void follow_steps(stinti_profile *profile) {
    enum { MOST_STRETCHES = 2048 };
    struct stinti_processes *processes = processes_in(profile);
    const memory_step *steps = processes->steps.items;
    size_t count = processes->steps.count, stretch = count / MOST_STRETCHES + 1;
    memory_step level = {0}, lowest = {0}, highest = {0};
    profile->series.count = 0;
    for (size_t i = 0; i < count; i++) {
        level = (memory_step){steps[i].time, stinti_saturating_add(level.rss, steps[i].rss),
                              stinti_saturating_add(level.pss, steps[i].pss)};
        if (level.rss > processes->peak.rss) {
            processes->peak.rss = level.rss;
            processes->peak.time = level.time;
        }
        if (level.pss > processes->peak.pss && processes->peak.pss != NONE) {
            processes->peak.pss = level.pss;
            processes->peak.pss_time = level.time;
        }
        if (i % stretch == 0 || level.rss < lowest.rss) lowest = level;
        if (i % stretch == 0 || level.rss > highest.rss) highest = level;
        if ((i + 1) % stretch && i + 1 < count) continue;
        add_to_series(profile, lowest.time < highest.time ? &lowest : &highest);
        if (lowest.time != highest.time)
            add_to_series(profile, lowest.time < highest.time ? &highest : &lowest);
    }
}

void settle_processes(stinti_profile *profile, const jobs_question *question) {
    struct stinti_processes *processes = processes_in(profile);
    if (!processes) return;
    if (question && question->jobs) processes->jobs.asked = question->jobs;
    if (question && question->memory) {
        processes->jobs.memory = question->memory;
        processes->jobs.memory_source = LIMIT_OPTION;
    }
    start_at_zero(processes);
    if (processes->steps.count) {
        qsort(processes->steps.items, processes->steps.count, sizeof *processes->steps.items, compare_steps);
        follow_steps(profile);
    }
    /* Each run knew only its own peak. */
    for (size_t i = 0; processes->watch.runs > 1 && i < processes->list.count; i++)
        processes->list.items[i].rss_at_peak = NONE;
    settle_jobs(profile);
}

bool is_lone_process(const struct stinti_processes *processes) {
    const process_record *command = processes->list.items;
    return processes->list.count == 1 && processes->watch.unseen_cpu <= 0 &&
           (command->exact || command->family_peak == NONE);
}

bool is_alive_at_peak(const struct stinti_processes *processes, const process_record *process) {
    return process->start <= processes->peak.time && processes->peak.time <= process->end;
}
