/* Adds up the memory of the living processes, and keeps a bounded curve of it.
 *
 * Reading PSS walks a process's page tables, so it is done on a budget. Between readings, the anonymous
 * memory that a process gains or loses is taken to be its own. */
#include "totals.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
    PSS_COST_SHARE = 600,               /* readings take one part in this many of the time, */
    SMALL_ALLOWANCE = 3 * MILLISECOND,  /* and this at the start, */
    LARGE_ALLOWANCE = 40 * MILLISECOND, /* or this if LARGE_DOUBT is in question */
    LARGE_DOUBT = 80 * STINTI_MIB,
    PSS_PAUSE = 10,             /* times the cost of a reading, before the next */
    PSS_SHELF_LIFE = SECOND / 4 /* writing to pages shared by fork changes PSS and nothing else */
};

void start_totals(memory_totals *totals, process_tracker *tracker) {
    totals->tracker = tracker;
    totals->spacing = MILLISECOND;
}

int64_t summed_rss(const process_tracker *tracker) {
    int64_t sum = 0;
    for (size_t i = 0; i < tracker->live.count; i++) sum += tracker->live.items[i].memory.rss;
    return sum;
}

static int64_t estimate_pss(const process_tracker *tracker, const live_process *process) {
    const proc_memory *memory = &process->memory;
    if (process->pss == STINT_UNAVAILABLE) return record_of(tracker, process)->forked ? 0 : memory->anonymous;
    int64_t pss = process->pss + memory->anonymous - process->anonymous_at_pss;
    return stinti_max(0, stinti_min(pss, memory->rss));
}

/* What may belong to other processes too. */
static int64_t shareable(const process_tracker *tracker, const live_process *process) {
    return process->memory.rss - (record_of(tracker, process)->forked ? 0 : process->memory.anonymous);
}

static bool pss_is_due(const memory_totals *totals, int64_t now, int64_t rss) {
    const process_tracker *tracker = totals->tracker;
    int64_t age = now - totals->pss_read, doubt = 0;
    if (now < totals->next_pss || (rss <= tracker->processes->peak.pss && age < SECOND)) return false;
    for (size_t i = 0; i < tracker->live.count; i++) {
        const live_process *process = &tracker->live.items[i];
        int64_t change = shareable(tracker, process) - process->shareable_at_pss;
        bool stale = age > PSS_SHELF_LIFE && (record_of(tracker, process)->forked || age > 2 * SECOND);
        doubt += stale ? shareable(tracker, process) : stinti_max(change, -change);
    }
    bool is_large = doubt > LARGE_DOUBT || (doubt > rss / 2 && rss > 4 * STINTI_MIB);
    int64_t budget = (is_large ? LARGE_ALLOWANCE : SMALL_ALLOWANCE) + now / PSS_COST_SHARE;
    return doubt > rss / 32 && totals->pss_spent < budget;
}

static void read_one_pss(process_tracker *tracker, live_process *process) {
    int folder = open_process(process->pid);
    int64_t pss = folder < 0 ? STINT_UNAVAILABLE : read_pss(folder);
    int error = errno;
    /* Afterwards, so that what it gains during the walk is not counted twice. */
    bool alive = sample_process(tracker, process, NULL) && process->memory.rss;
    if (!alive) process->memory = (proc_memory){0};
    if (alive && pss == STINT_UNAVAILABLE && error != ESRCH) {
        mark_unreadable(tracker, process);
        pss = process->memory.rss;
    }
    process->next_pss = pss;
    process->anonymous_at_next_pss = process->memory.anonymous;
    if (folder >= 0) close(folder);
}

void update_pss(memory_totals *totals) {
    process_tracker *tracker = totals->tracker;
    int64_t now = time_now(tracker), rss = summed_rss(tracker), released = 0;
    if (!rss || !pss_is_due(totals, now, rss)) return;
    int64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    live_process *first = tracker->live.items, *end = first + tracker->live.count;
    for (live_process *process = first; process < end; process++) {
        process->rss_at_pss = process->memory.rss;
        process->next_pss = STINT_UNAVAILABLE;
        if (process->memory.rss) read_one_pss(tracker, process);
    }
    /* Pages that one process let go of meanwhile were counted for it, and again for their sharers. */
    sample_processes(tracker, ALL_PROCESSES);
    end = first + tracker->live.count;
    for (const live_process *process = first; process < end; process++)
        released -= stinti_min(process->rss_at_pss, process->memory.rss);
    bool sound = rss + released <= rss / 32;
    for (live_process *process = first; sound && process < end; process++) {
        process->shareable_at_pss = shareable(tracker, process);
        process->pss = process->next_pss;
        process->anonymous_at_pss = process->anonymous_at_next_pss;
    }
    int64_t cost = read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
    totals->pss_spent += cost;
    if (sound) totals->pss_read = now;
    totals->next_pss = now + cost * PSS_PAUSE;
}

/* Each stretch of `spacing` keeps its lowest and its highest point. */
static void append_point(memory_totals *totals, memory_step point) {
    memory_step *points = totals->points;
    size_t count = totals->count;
    int64_t spacing = totals->spacing;
    if (count < 2 || points[count - 2].time / spacing != point.time / spacing) {
        points[totals->count++] = point;
        return;
    }
    memory_step *earlier = &points[count - 2], *later = earlier + 1;
    bool higher = point.rss > stinti_max(earlier->rss, later->rss);
    if (!higher && point.rss >= stinti_min(earlier->rss, later->rss)) return;
    if (higher == (later->rss < earlier->rss)) *earlier = *later;
    *later = point;
}

static void add_point(memory_totals *totals, memory_step point) {
    while (totals->count == MOST_POINTS) {
        totals->spacing *= 2;
        totals->count = 0;
        for (size_t i = 0; i < MOST_POINTS; i++) append_point(totals, totals->points[i]);
    }
    append_point(totals, point);
}

/* A high-water mark that rose was reached since the last totals, beside what the others held throughout. */
static int64_t find_spike(const process_tracker *tracker, const live_process **spiked) {
    int64_t held = 0, excess = 0;
    for (size_t i = 0; i < tracker->live.count; i++) {
        const live_process *process = &tracker->live.items[i];
        int64_t least = stinti_min(process->counted_rss, process->memory.rss);
        held += least;
        if (process->memory.peak <= process->counted_peak || process->memory.peak - least <= excess) continue;
        excess = process->memory.peak - least;
        *spiked = process;
    }
    return held + excess;
}

static void note_peak(process_tracker *tracker, memory_step point, const live_process *spiked) {
    struct stinti_processes *processes = tracker->processes;
    processes->peak.rss = point.rss;
    processes->peak.time = point.time;
    for (size_t i = 0; i < tracker->live.count; i++) {
        const live_process *process = &tracker->live.items[i];
        process_record *record = record_of(tracker, process);
        if (!process->memory.rss) continue;
        int64_t rss = spiked ? stinti_min(process->counted_rss, process->memory.rss) : process->memory.rss;
        record->rss_at_peak = process == spiked ? process->memory.peak : rss;
        record->end = point.time;
    }
}

/* If one stayed on the curve until the next sum, a merge would add it to jobs that started after its end. */
static void note_departures(memory_totals *totals) {
    memory_step *level = &totals->level;
    for (size_t i = 0; i < totals->tracker->departures.count; i++) {
        const memory_step *gone = &totals->tracker->departures.items[i];
        level->time = stinti_max(gone->time, level->time + 1);
        level->rss -= gone->rss;
        level->pss -= gone->pss;
        add_point(totals, *level);
    }
    totals->tracker->departures.count = 0;
}

void note_totals(memory_totals *totals) {
    process_tracker *tracker = totals->tracker;
    note_departures(totals);
    struct stinti_processes *processes = tracker->processes;
    memory_step point = {time_now(tracker), summed_rss(tracker), 0};
    if (!point.rss) return;
    const live_process *spiked = NULL;
    int64_t spike = find_spike(tracker, &spiked);
    if (spike <= point.rss) spiked = NULL;
    if (spiked) point.rss = spike;
    if (point.rss > processes->peak.rss) note_peak(tracker, point, spiked);
    for (size_t i = 0; i < tracker->live.count; i++) {
        live_process *process = &tracker->live.items[i];
        process->counted_pss = estimate_pss(tracker, process);
        point.pss += process->counted_pss;
        process->counted_rss = process->memory.rss;
        process->counted_peak = process->memory.peak;
    }
    if (point.pss > processes->peak.pss && totals->pss_spent) {
        processes->peak.pss = point.pss;
        processes->peak.pss_time = point.time;
    }
    add_point(totals, point);
    totals->level = (memory_step){point.time, summed_rss(tracker), point.pss};
}

void finish_totals(memory_totals *totals, int64_t end) {
    process_tracker *tracker = totals->tracker;
    note_departures(totals);
    struct stinti_processes *processes = tracker->processes;
    for (size_t i = 0; i < processes->list.count; i++)
        if (processes->list.items[i].end < processes->peak.time)
            processes->list.items[i].rss_at_peak = STINT_UNAVAILABLE; /* it was part of an earlier record */
    memory_step level = {0};
    for (size_t i = 0; i <= totals->count; i++) {
        memory_step point = i < totals->count ? totals->points[i] : (memory_step){end, 0, 0};
        if (point.rss == level.rss && point.pss == level.pss) continue;
        memory_step *step = STINTI_APPEND(&tracker->profile->arena, processes->steps);
        if (step)
            *step = (memory_step){stinti_min(point.time, end), point.rss - level.rss, point.pss - level.pss};
        level = point;
    }
}
