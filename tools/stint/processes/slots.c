/* Finds the jobs that take several slots, and what each further slot costs them in memory. */
#include "slots.h"

#include "idle.h"
#include "names.h"
#include "overlaps.h"

#include <stdlib.h>

/* A start is known only to a clock tick, so a shorter job says nothing about its use of cores. */
enum { SHORTEST_THREADED = 200000000 };

typedef struct {
    uint32_t part;       /* the first process of the part that it belongs to, or NO_PROCESS */
    uint32_t job;        /* for a job's first process: its index in the list of jobs, plus one */
    int64_t chain;       /* the peaks of it and of its ancestors in the job */
    bool runs_parts;     /* a make inside a job */
    bool starts_ltrans;  /* the driver of one partition of link-time optimisation, which needs no make */
    bool has_fixed_jobs; /* for a job's first process: its make has a -j of its own */
} member;

typedef struct {
    uint32_t first; /* of its job */
    int64_t peak, base;
} part_record;

/* Such a make also runs touch and mv, which are about its own size. */
static bool is_real_work(const process_record *process, const process_record *make) {
    return role_of_command(&process->command) == ROLE_COMPILER || process->peak_rss / 2 > make->peak_rss;
}

static void find_parts(const struct stinti_processes *processes, member *members) {
    const process_record *list = processes->list.items;
    for (uint32_t i = 0; i < processes->list.count; i++)
        if (list[i].parent != NO_PROCESS && !list[i].forked && is_link_time_part(&list[i].command))
            members[list[i].parent].starts_ltrans = true;
    for (uint32_t i = 0; i < processes->list.count; i++) {
        member *one = &members[i];
        one->part = NO_PROCESS;
        if (list[i].job == NO_PROCESS) continue;
        one->chain = stinti_max(list[i].peak_rss, 0);
        if (list[i].job == i || list[i].parent == NO_PROCESS) continue;
        const member *parent = &members[list[i].parent];
        one->chain = stinti_saturating_add(one->chain, parent->chain);
        one->runs_parts = !list[i].forked && role_of_command(&list[i].command) == ROLE_BUILD_TOOL;
        one->part = parent->part;
        bool is_part =
            parent->runs_parts ? is_real_work(&list[i], &list[list[i].parent]) : one->starts_ltrans;
        if (one->part == NO_PROCESS && !one->runs_parts && is_part) one->part = i;
        if (one->runs_parts && slots_of_command(&list[i].command)) members[list[i].job].has_fixed_jobs = true;
    }
}

/* Group i has the memory of the part that begins with process i, or that of the job outside its parts. Group
 * count + i counts that job's parts. lto1 forks only to fill slots, and its copies share its pages. */
static const overlap *weigh_parts(const struct stinti_processes *processes, const member *members,
                                  stinti_arena *scratch) {
    uint32_t count = (uint32_t)processes->list.count;
    weighted_span *spans = STINTI_NEW(scratch, weighted_span, 2 * (size_t)count + 1), *next = spans;
    for (uint32_t i = 0; spans && i < count; i++) {
        const process_record *process = &processes->list.items[i];
        uint32_t part = members[i].part;
        if (process->job == NO_PROCESS) continue;
        if (part != NO_PROCESS || !process->forked)
            *next++ = (weighted_span){part == NO_PROCESS ? process->job : part, process->start, process->end,
                                      process->peak_rss};
        if (part == i) *next++ = (weighted_span){count + process->job, process->start, process->end, 1};
    }
    return spans ? measure_overlaps(scratch, spans, (size_t)(next - spans), 2 * (size_t)count) : NULL;
}

static int compare_parts(const void *first, const void *second) {
    const part_record *a = first, *b = second;
    if (a->first != b->first) return a->first < b->first ? -1 : 1;
    return a->peak > b->peak ? -1 : a->peak < b->peak;
}

static int compare_claims(const void *first, const void *second) {
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return a > b ? -1 : a < b;
}

/* What the slots of all jobs need: with make's jobserver, and without it, as those with a -j of their own
 * ran. */
typedef struct {
    int64_t *shared, *own;
    size_t count;
} claim_lists;

static void add_claim(claim_lists *claims, int64_t shared, int64_t own) {
    claims->shared[claims->count] = shared;
    claims->own[claims->count++] = own;
}

/* With N slots a job can need its N largest parts together, and each slot claims what it adds. `rest` is its
 * peak outside the parts. If it was seen to need still more, the slots that it had share that. */
static void claim_parts(claim_lists *claims, job_record *job, const part_record *parts, int64_t rest,
                        bool is_fixed) {
    int64_t together = parts->base, claimed = 0;
    for (uint32_t slots = 1; slots <= job->parts; slots++) {
        together = stinti_saturating_add(together, parts[slots - 1].peak);
        int64_t claim = stinti_max(0, stinti_max(together, rest) - claimed);
        if (slots <= job->slots && (slots > 1 || job->slots == 1))
            claim = stinti_max(claim, (job->peak_rss - claimed) / (job->slots - slots + 1));
        claimed += claim;
        add_claim(claims, claim, !is_fixed ? claim : slots == 1 ? job->peak_rss : 0);
        if (slots == 1)
            job->least_rss = claim;
        else
            job->slot_rss = stinti_max(job->slot_rss, claim);
    }
}

/* Any number of slots gets the worse of the two cases. */
static void keep_claims(stinti_profile *profile, claim_lists *claims) {
    qsort(claims->shared, claims->count, sizeof *claims->shared, compare_claims);
    qsort(claims->own, claims->count, sizeof *claims->own, compare_claims);
    int64_t shared = 0, own = 0;
    for (size_t i = 0; i < claims->count; i++) {
        int64_t before = stinti_max(shared, own),
                *claim = STINTI_APPEND(&profile->arena, processes_in(profile)->jobs.claims);
        shared = stinti_saturating_add(shared, claims->shared[i]);
        own = stinti_saturating_add(own, claims->own[i]);
        if (claim) *claim = stinti_max(shared, own) - before;
    }
}

static uint32_t busy_cores(const job_record *job) {
    if (job->cpu == STINT_UNAVAILABLE || job->end - job->start < SHORTEST_THREADED) return 1;
    return (uint32_t)stinti_max(
        1, stinti_min(stinti_round((double)job->cpu / (double)(job->end - job->start)), PID_LIMIT));
}

static void claim_slots(stinti_profile *profile, const member *members, const overlap *overlaps,
                        stinti_arena *scratch) {
    struct stinti_processes *processes = processes_in(profile);
    job_record *jobs = processes->jobs.list.items;
    size_t room = processes->list.count + processes->jobs.list.count, count = 0;
    part_record *parts = STINTI_NEW(scratch, part_record, room);
    claim_lists claims = {STINTI_NEW(scratch, int64_t, room), STINTI_NEW(scratch, int64_t, room), 0};
    if (!parts || !claims.shared || !claims.own) return;
    for (uint32_t i = 0; i < processes->list.count; i++) {
        const process_record *process = &processes->list.items[i];
        if (members[i].part != i || !members[process->job].job) continue;
        parts[count++] = (part_record){process->job, overlaps[i].heaviest, members[process->parent].chain};
        jobs[members[process->job].job - 1].parts++;
    }
    qsort(parts, count, sizeof *parts, compare_parts);
    for (const part_record *part = parts; part < parts + count;) {
        const member *first = &members[part->first];
        job_record *job = &jobs[first->job - 1];
        job->slots = (uint32_t)overlaps[processes->list.count + part->first].heaviest;
        claim_parts(&claims, job, part, overlaps[part->first].heaviest, first->has_fixed_jobs);
        part += job->parts;
    }
    for (job_record *job = jobs; job < jobs + processes->jobs.list.count; job++) {
        if (job->parts) continue;
        job->slots = busy_cores(job);
        add_claim(&claims, job->peak_rss, job->peak_rss);
    }
    keep_claims(profile, &claims);
}

/* The outermost build tool's own -j, or 0. */
static uint32_t find_given_slots(const struct stinti_processes *processes) {
    uint32_t slots = 0;
    for (size_t i = 0; !slots && i < processes->list.count; i++)
        if (processes->list.items[i].job == NO_PROCESS)
            slots = slots_of_command(&processes->list.items[i].command);
    return slots;
}

uint32_t settle_slots(stinti_profile *profile, stinti_arena *scratch) {
    struct stinti_processes *processes = processes_in(profile);
    size_t count = processes->list.count;
    processes->jobs.claims.count = processes->jobs.idle.count = 0;
    member *members = STINTI_NEW(scratch, member, count + 1);
    slot_use *uses = STINTI_NEW(scratch, slot_use, 2 * count + 1), *next = uses;
    if (!processes->jobs.list.count || !members || !uses) return 0;
    find_parts(processes, members);
    const overlap *overlaps = weigh_parts(processes, members, scratch);
    if (!overlaps) return 0;
    for (uint32_t i = 0; i < processes->jobs.list.count; i++) {
        const job_record *job = &processes->jobs.list.items[i];
        if (job->start == STINT_UNAVAILABLE) continue;
        members[job->first].job = i + 1;
        *next++ = (slot_use){job->start, job->end, i, false};
    }
    claim_slots(profile, members, overlaps, scratch);
    for (uint32_t i = 0; i < count; i++) {
        const process_record *process = &processes->list.items[i];
        if (members[i].part == i && members[process->job].job)
            *next++ = (slot_use){process->start, process->end, members[process->job].job - 1, true};
    }
    return find_idle_stretches(profile, uses, (size_t)(next - uses), find_given_slots(processes), scratch);
}
