/* The profile of the process as it stands, taken while its threads run. Safe in a signal handler. */
#ifndef STINTI_RUNTIME_SNAPSHOT_H
#define STINTI_RUNTIME_SNAPSHOT_H

#include "departed.h"
#include "identity.h"
#include "overview.h"
#include "series.h"
#include "tickets.h"
#include "windows.h"

/* Where laps of a per-process component ran at once, the row gets what the process did meanwhile. */
STINTI_LOCAL void stinti_apply_shares(stinti_rows *rows, stint_place path) {
    for (stinti_share *share = STINTI_LOAD(path->shares); share; share = share->next) {
        int64_t peak = STINTI_LOAD(share->peak), change = STINTI_LOAD(share->change);
        bool has_overlapped = STINTI_PEEK(share->has_overlapped);
        if (peak == STINT_UNAVAILABLE && !has_overlapped) continue;
        stinti_metric *metric = stinti_metric_of(rows->profile, stinti_row_of(rows, path), share->component);
        if (!metric) continue;
        metric->peak = stinti_max(metric->peak, peak);
        metric->samples += STINTI_LOAD(share->samples);
        if (!has_overlapped || !metric->statistics.laps) continue;
        bool is_counter = stinti_registry.entries[share->component].kind == STINT_COUNTER;
        metric->flags |= STINTI_BOUND;
        metric->sum = is_counter ? stinti_min(metric->sum, change) : change;
        if (is_counter) metric->self = stinti_min(metric->self, metric->sum);
    }
}

STINTI_LOCAL void stinti_harvest_threads(stinti_rows *rows, stinti_tally *tally) {
    stinti_profile *profile = rows->profile;
    bool is_first = true;
    for (stinti_seat *seat = STINTI_LOAD(stinti_seats.first); seat; seat = seat->next) {
        if (STINTI_LOAD(seat->state) < STINTI_SEATED || !STINTI_LOAD(seat->nodes.newest)) continue;
        stinti_note_shortage(&seat->nodes.arena);
        if (is_first)
            stinti_harvest_seat(seat, rows, tally);
        else if (!stinti_merge_seat(seat, profile, tally))
            profile->arena.exhausted = true;
        is_first = false;
    }
    stinti_merge_thread(profile, &stinti_departed.profile, 0);
    stinti_note_shortage(&stinti_departed.profile.arena);
    stinti_note_shortage(&stinti_lasting);
}

/* Before the snapshot's own memory can show in them. Gives the place of the heap's peak. */
STINTI_LOCAL stint_place stinti_take_last_readings(stinti_profile *profile, bool thorough) {
    int64_t tick = stinti_ticks();
    for (uint32_t entry = 0; stinti_is_built_in(entry); entry++)
        if (stinti_is_bundled_gauge(entry))
            stinti_raise_everywhere(entry, stinti_read_gauge(entry, 0), tick, false);
    stinti_describe_memory(&profile->memory);
    return stinti_describe_heap(profile, thorough);
}

/* The rows of all threads, in the order in which the process first met them. With the seats' lock held. */
STINTI_LOCAL void stinti_describe_tree(stinti_rows *rows, stinti_tally *tally) {
    stinti_profile *profile = rows->profile;
    for (uint32_t entry = 0, count = STINTI_LOAD(stinti_registry.count); entry < count; entry++)
        if (STINTI_LOAD(stinti_registry.entries[entry].is_bundled)) stinti_column_of(profile, entry);
    stint_place *paths = STINTI_NEW(&rows->scratch, stint_place, 2 * (size_t)rows->count);
    uint32_t path_count = paths ? rows->count : 0;
    stinti_list_paths(paths, paths + path_count, path_count);
    for (uint32_t i = 0; i < path_count; i++) stinti_row_of(rows, paths[i]);
    stinti_harvest_threads(rows, tally);
    stinti_harvest harvest = {rows, tally, stinti_ticks(), stinti_tick_length(1)};
    stinti_harvest_tickets(&harvest);
    profile->run.total = stinti_times_so_far();
    for (uint32_t i = 0; i < path_count; i++)
        if (paths[i]) stinti_apply_shares(rows, paths[i]);
    if (STINTI_LOAD(stinti_windows.marks)) stinti_follow_new_metrics(rows, paths, path_count);
}

/* Fills an empty profile. With `steps`, it only ends a window. Fails if the seats' lock cannot be had. */
STINTI_NEVER_INLINE bool stinti_take_snapshot(stinti_profile *profile, stinti_ending ending, uint64_t steps) {
    stinti_rows rows;
    stinti_ticks(); /* chooses the clock, if no region has */
    if (!stinti_lock_take(&stinti_seats.lock, STINTI_PATIENTLY)) return false;
    stinti_times before = stinti_times_so_far();
    stint_place heap_peak = stinti_take_last_readings(profile, ending == STINTI_ENDED_EXIT);
    stinti_empty_departed_seats();
    stinti_tally tally = stinti_departed.tally;
    stinti_begin_rows(&rows, profile);
    stinti_describe_tree(&rows, &tally);
    if (steps) {
        stinti_add_border(&rows, steps);
    } else {
        double tick_length = stinti_tick_length(1);
        profile->run.ended = ending;
        profile->heap.peak_region = stinti_row_of(&rows, heap_peak);
        stinti_describe_identity(profile);
        stinti_describe_times(&profile->run, before, &tally, tick_length);
        stinti_describe_components(profile);
        stinti_describe_series(&rows);
        stinti_locate_peak(&rows);
        stinti_describe_timeline(stinti_departed_ring, &rows, tick_length);
        STINTI_EACH_SEAT (seat, STINTI_SEATED)
            stinti_describe_timeline(STINTI_LOAD(seat->ring), &rows, tick_length);
        if (STINTI_LOAD(stinti_windows.marks)) stinti_describe_windows(&rows);
    }
    stinti_lock_release(&stinti_seats.lock);
    stinti_end_rows(&rows);
    return true;
}

/* Adds a note for each limit that was met, and gives their number. */
STINTI_NEVER_INLINE size_t stinti_describe_omissions(stinti_profile *profile) {
    static const char *const causes[] = {"max_depth ($n) was reached", "max_regions ($n) was reached",
                                         "$n asynchronous laps were open at once", "out of memory"};
    const int64_t limits[] = {stinti_option_value(STINTI_MAX_DEPTH), stinti_option_value(STINTI_MAX_REGIONS),
                              STINTI_TICKET_LIMIT, 0};
    size_t before = profile->run.notes.count;
    for (int i = 0; i < STINTI_OMISSIONS; i++) {
        char bytes[200];
        stinti_buffer note = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
        int64_t omitted = (int64_t)STINTI_LOAD(stinti_seats.omitted[i]);
        if (!omitted) continue;
        stinti_put_phrase(&note, causes[i], limits[i], 0);
        stinti_put_phrase(&note, ": left out $n start$s, whose cost stays with the enclosing regions",
                          omitted, 0);
        stinti_profile_add_text(profile, &profile->run.notes, stinti_buffer_text(&note));
    }
    if (STINTI_PEEK(stinti_seats.has_run_short) && !STINTI_LOAD(stinti_seats.omitted[STINTI_NO_MEMORY]))
        stinti_profile_add_text(profile, &profile->run.notes, "out of memory: some laps may be missing");
    return profile->run.notes.count - before;
}

#endif
