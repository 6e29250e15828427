/* Walks the build backward. An idle time ends when some job ends, so that job held it up, back to its own
 * start. A job that was still running when the slots filled again held nothing up. */
#include "idle.h"

#include <stdlib.h>

enum { LEAST_SHARE = 50 }; /* a stretch below one part in this many of the build is left out */

typedef struct {
    int64_t time;
    int change; /* going backward: 1 at an end, -1 at a start */
    const slot_use *use;
} slot_edge;

typedef struct {
    bool running;
    int64_t parts;
} job_state;

typedef struct {
    const job_record *jobs;
    job_state *states;
    int64_t running, filled, threads; /* jobs; they and their further parts; and their further cores */
} slot_count;

static int compare_backward(const void *first, const void *second) {
    const slot_edge *a = first, *b = second;
    if (a->time != b->time) return a->time > b->time ? -1 : 1;
    return a->change != b->change ? a->change - b->change : (a->use > b->use) - (a->use < b->use);
}

static int compare_stretches(const void *first, const void *second) {
    const idle_stretch *a = first, *b = second;
    if (a->end - a->start != b->end - b->start) return a->end - a->start > b->end - b->start ? -1 : 1;
    return a->start < b->start ? -1 : a->start > b->start;
}

static void cross(slot_count *now, const slot_edge *edge) {
    const job_record *job = &now->jobs[edge->use->job];
    job_state *state = &now->states[edge->use->job];
    now->filled -= stinti_max(state->running, state->parts);
    if (edge->use->is_part) {
        state->parts += edge->change;
    } else {
        state->running = edge->change > 0;
        now->running += edge->change;
        if (!job->parts) now->threads += edge->change * ((int64_t)job->slots - 1);
    }
    now->filled += stinti_max(state->running, state->parts);
}

static void keep_stretch(stinti_profile *profile, idle_stretch *stretch, int64_t shortest) {
    int64_t length = stretch->end - stretch->start;
    idle_stretch *kept =
        length > shortest ? STINTI_APPEND(&profile->arena, processes_in(profile)->jobs.idle) : NULL;
    if (kept) {
        *kept = *stretch;
        kept->busy /= (double)length;
    }
    *stretch = (idle_stretch){0};
}

/* `suspects` queues the jobs that ended, or started a part, since the slots were last full, latest first. */
static void walk_backward(stinti_profile *profile, slot_count *now, const slot_edge *edges, size_t count,
                          uint32_t *suspects) {
    const struct stinti_processes *processes = processes_in(profile);
    /* Between two polls, slots may have been filled by jobs that nobody saw. */
    int64_t doubt = processes->watch.method == WATCH_TRACE ? 0 : processes->watch.longest_gap;
    int64_t shortest = stinti_max((edges[0].time - edges[count - 1].time) / LEAST_SHARE, doubt);
    idle_stretch stretch = {0};
    size_t head = 0, tail = 0;
    for (const slot_edge *edge = edges; edge + 1 < edges + count; edge++) {
        cross(now, edge);
        if (edge->change > 0 || edge->use->is_part) suspects[tail++] = edge->use->job;
        int64_t length = edge->time - edge[1].time, busy = now->filled + now->threads;
        bool full = busy >= processes->jobs.slots;
        if (full) head = tail;
        while (head < tail && !now->states[suspects[head]].running) head++;
        uint32_t holder = head < tail ? suspects[head] : NO_PROCESS;
        if (full || holder != stretch.job) keep_stretch(profile, &stretch, shortest);
        if (full) continue;
        if (stretch.start == stretch.end) stretch = (idle_stretch){.end = edge->time, .job = holder};
        stretch.start = edge[1].time;
        stretch.busy += (double)busy * (double)length;
        if (now->running == 1 && holder != NO_PROCESS) stretch.alone += length;
    }
    keep_stretch(profile, &stretch, shortest);
}

uint32_t find_idle_stretches(stinti_profile *profile, const slot_use *uses, size_t count,
                             uint32_t given_slots, stinti_arena *scratch) {
    __typeof__(processes_in(profile)->jobs) *jobs = &processes_in(profile)->jobs;
    slot_edge *edges = STINTI_NEW(scratch, slot_edge, 2 * count + 1);
    uint32_t *suspects = STINTI_NEW(scratch, uint32_t, 2 * count + 1);
    slot_count now = {.jobs = jobs->list.items,
                      .states = STINTI_NEW(scratch, job_state, jobs->list.count + 1)};
    if (!edges || !suspects || !now.states) return 0;
    size_t total = 0;
    for (const slot_use *use = uses; use < uses + count; use++) {
        if (use->end <= use->start) continue;
        edges[total++] = (slot_edge){use->end, 1, use};
        edges[total++] = (slot_edge){use->start, -1, use};
    }
    qsort(edges, total, sizeof *edges, compare_backward);
    int64_t most = 0;
    for (size_t i = 0; i < total; i++) {
        cross(&now, &edges[i]);
        most = stinti_max(most, now.filled);
    }
    jobs->slots = given_slots ? given_slots : (uint32_t)most;
    if (total && jobs->slots > 1) walk_backward(profile, &now, edges, total, suspects);
    if (jobs->idle.count)
        qsort(jobs->idle.items, jobs->idle.count, sizeof *jobs->idle.items, compare_stretches);
    return (uint32_t)most;
}
