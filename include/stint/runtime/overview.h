/* The figures of a snapshot that are about the whole process. */
#ifndef STINTI_RUNTIME_OVERVIEW_H
#define STINTI_RUNTIME_OVERVIEW_H

#include "../format/number.h"
#include "gauges.h"
#include "harvest.h"
#include "phases.h"

STINTI_LOCAL void stinti_describe_memory(stinti_memory *memory) {
    stinti_os_residency residency;
    if (stinti_os_read_residency(&residency)) {
        memory->peak = stinti_serve_memory(STINTI_LIFETIME_PEAK);
        return;
    }
    memory->resident = residency.resident;
    memory->anonymous = residency.anonymous;
    memory->file_backed = residency.file_backed;
    memory->shared = residency.shared;
    memory->peak = stinti_raise(&stinti_peak.highest, residency.peak);
}

/* Gives the place of the peak. */
STINTI_LOCAL stint_place stinti_describe_heap(stinti_profile *profile, bool thorough) {
    const stinti_heap_source *source = STINTI_LOAD(stinti_heap_counts.source);
    stinti_heap *heap = &profile->heap;
    heap->reason = source ? NULL : stinti_why_heap_is_uncounted();
    heap->counted = source != NULL;
    stint_place place = source ? source->describe(heap, thorough) : NULL;
    if (!source || profile->memory.anonymous < 0) return place;
    /* Where the allocator has not said, private memory is taken to be its own, up to what it once needed. */
    if (heap->resident == STINT_UNAVAILABLE) heap->resident = heap->peak_live + heap->peak_live / 8;
    heap->resident = stinti_min(heap->resident, profile->memory.anonymous);
    heap->held_is_estimate = heap->held == STINT_UNAVAILABLE;
    if (heap->held_is_estimate) heap->held = stinti_max(heap->resident, heap->live);
    return place;
}

STINTI_LOCAL stinti_times stinti_times_so_far(void) {
    stinti_os_usage usage;
    bool has_usage = stinti_usage_since_loading(&usage);
    stinti_times times = {stinti_os_now() - stinti_phases.loaded, has_usage ? usage.user : STINT_UNAVAILABLE,
                          has_usage ? usage.system : STINT_UNAVAILABLE};
    return times;
}

/* The run ends at `before_snapshot`, unless regions went on while the snapshot was taken. */
STINTI_LOCAL void stinti_describe_times(stinti_run *run, stinti_times before_snapshot,
                                        const stinti_tally *tally, double tick_length) {
    int64_t last_stop =
        stinti_max(stinti_time_of_tick(tally->last_stop, tick_length) - stinti_phases.loaded, 0);
    if (!tally->is_any_open && last_stop <= before_snapshot.wall) run->total = before_snapshot;
    stinti_describe_phases(run, tally->is_any_open ? -1 : last_stop, tick_length);
    run->outside = stinti_between(tally->covered, run->total.wall);
    run->outside_is_bound = tally->coverers > 1;
    run->overhead = tally->overhead;
    for (const stinti_plan *plan = STINTI_LOAD(stinti_registry.plans); plan; plan = plan->next)
        run->overhead += stinti_round(
            (double)stinti_between(STINTI_PEEK(plan->edge_ticks), STINTI_PEEK(plan->first_edge_ticks)) *
            tick_length);
    if (stinti_option_value(STINTI_SAMPLE_INTERVAL))
        run->sample_interval = stinti_option_value(STINTI_SAMPLE_INTERVAL);
}

STINTI_LOCAL void stinti_describe_component(stinti_profile *profile, stinti_column *column,
                                            const stinti_entry *entry) {
    const char *text = STINTI_LOAD(entry->remark.text);
    bool has_failed = STINTI_LOAD(entry->has_failed);
    column->available = !has_failed || STINTI_LOAD(entry->has_worked);
    column->partial = has_failed && column->available;
    if (!text) return;
    char bytes[256];
    stinti_buffer remark = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put(&remark, text);
    if (STINTI_PEEK(entry->remark.error)) {
        stinti_put(&remark, " (");
        stinti_put_error(&remark, STINTI_PEEK(entry->remark.error));
        stinti_put(&remark, ")");
    }
    column->remark = stinti_profile_text(profile, stinti_buffer_text(&remark));
}

/* Says what became of each component, and marks its metrics where that calls for it. */
STINTI_LOCAL void stinti_describe_components(stinti_profile *profile) {
    if (stinti_counter_has_lost_trust()) {
        stinti_remark remark = {"the kernel stopped trusting the cycle counter during the run", 0,
                                STINTI_ESTIMATE};
        stinti_keep_remark(&stinti_registry.entries[STINTI_WALL_ENTRY], remark, false);
    }
    for (uint32_t index = 0, count = STINTI_LOAD(stinti_registry.count); index < count; index++) {
        const stinti_entry *entry = &stinti_registry.entries[index];
        uint32_t component = stinti_find_component(profile, entry->label),
                 flag = STINTI_PEEK(entry->remark.flag);
        if (component == STINTI_NO_COMPONENT) continue;
        stinti_column *column = &profile->components.items[component];
        bool is_gauge = entry->kind == STINT_GAUGE;
        stinti_describe_component(profile, column, entry);
        if (index == STINTI_CPU_ENTRY)
            column->total = stinti_add_figures(profile->run.total.user, profile->run.total.system);
        if (index == STINTI_USER_ENTRY) column->total = profile->run.total.user;
        if (index == STINTI_SYSTEM_ENTRY) column->total = profile->run.total.system;
        if (index >= STINTI_PEAK_ENTRY && index <= STINTI_REGION_PEAK_ENTRY)
            column->total = profile->memory.peak;
        if (index == STINTI_HEAP_LIVE_ENTRY) column->total = profile->heap.peak_live;
        for (size_t row = 0; (flag || is_gauge) && row < profile->regions.count; row++) {
            stinti_metric *metric = stinti_find_metric(&profile->regions.items[row], component);
            if (!metric) continue;
            metric->flags |= flag;
            /* Threads went on while the snapshot was taken. */
            if (is_gauge && column->total != STINT_UNAVAILABLE)
                column->total = stinti_max(column->total, metric->peak);
        }
        if (index >= STINTI_PEAK_ENTRY && index <= STINTI_REGION_PEAK_ENTRY)
            profile->memory.peak = column->total;
        if (index == STINTI_HEAP_LIVE_ENTRY) profile->heap.peak_live = column->total;
    }
}

/* Every row is within STINTI_NO_REGION. */
STINTI_NEVER_INLINE bool stinti_is_within(const stinti_profile *profile, uint32_t row, uint32_t outer) {
    while (row != STINTI_NO_REGION && row > outer) row = profile->regions.items[row].parent;
    return row == outer || outer == STINTI_NO_REGION;
}

/* This gauge's metric in the row, if its peak is exact and at least `lowest`. */
STINTI_NEVER_INLINE const stinti_metric *stinti_high_metric(const stinti_profile *profile, uint32_t row,
                                                            uint32_t entry, int64_t lowest) {
    const stinti_metric *metric = stinti_find_metric(
        &profile->regions.items[row], stinti_find_component(profile, stinti_built_in[entry]->label));
    return metric && metric->peak >= lowest && !(metric->flags & STINTI_SAMPLED_PEAK) ? metric : NULL;
}

/* The innermost row within `outer` that a component shows to have taken the resident size to `lowest`. */
STINTI_LOCAL uint32_t stinti_row_of_peak(stinti_rows *rows, int64_t lowest, uint32_t outer) {
    const stinti_profile *profile = rows->profile;
    uint32_t best = stinti_row_of(rows, STINTI_LOAD(stinti_region_peak.record_place));
    while (best != STINTI_NO_REGION && !stinti_high_metric(profile, best, STINTI_REGION_PEAK_ENTRY, lowest))
        best = profile->regions.items[best].parent;
    if (!stinti_is_within(profile, best, outer)) best = STINTI_NO_REGION;
    bool saw_rise = best != STINTI_NO_REGION;
    for (uint32_t row = 0; row < profile->regions.count; row++) {
        const stinti_metric *metric = stinti_high_metric(profile, row, STINTI_PEAK_ENTRY, lowest);
        /* Every region after the peak has the same peak_rss, but only those around it raised that. */
        bool has_raised = metric && metric->statistics.laps && metric->statistics.max >= STINTI_MIB;
        if ((has_raised ||
             (!saw_rise && stinti_high_metric(profile, row, STINTI_REGION_PEAK_ENTRY, lowest))) &&
            stinti_is_within(profile, row, best == STINTI_NO_REGION ? outer : best))
            best = row;
    }
    return best;
}

/* The calls of getrusage at the stops know which thread raised the peak, but may name only a region around
 * the right one. A component that knows, or else the sampler, narrows that down. */
STINTI_LOCAL void stinti_locate_peak(stinti_rows *rows) {
    stinti_profile *profile = rows->profile;
    stinti_memory *memory = &profile->memory;
    if (memory->peak == STINT_UNAVAILABLE) return;
    int64_t slack = stinti_max(3 * STINTI_PEAK_SLACK, memory->peak / 100), lowest = memory->peak - slack;
    int64_t seen = STINTI_LOAD(stinti_phases.peak);
    bool was_seen = seen >= lowest && seen <= memory->peak + slack;
    uint32_t outer = was_seen ? stinti_row_of(rows, STINTI_LOAD(stinti_phases.peak_place)) : STINTI_NO_REGION;
    memory->peak_region = stinti_row_of_peak(rows, lowest, outer);
    memory->peak_region_certainty = STINTI_EXACT;
    if (memory->peak_region != STINTI_NO_REGION) return;
    /* getrusage is blind below the peak of the program that started this one. */
    if (!was_seen && (was_seen = STINTI_LOAD(stinti_region_peak.record) >= lowest))
        outer = stinti_row_of(rows, STINTI_LOAD(stinti_region_peak.record_place));
    const stinti_point *point = profile->series.items, *end = point ? point + profile->series.count : NULL;
    while (point != end && point->resident < lowest) point++;
    /* A region in which the sampler did not see the rise may only have followed it. */
    bool narrows =
        point != end && (!was_seen || (point != profile->series.items && point[-1].region == point->region &&
                                       stinti_is_within(profile, point->region, outer)));
    memory->peak_region = narrows ? point->region : outer;
    memory->peak_region_certainty = narrows || was_seen ? STINTI_SAMPLED : STINTI_UNKNOWN;
}

#endif
