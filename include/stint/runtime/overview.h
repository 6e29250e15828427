/* The figures of a snapshot that are about the whole process. */
#ifndef STINTI_RUNTIME_OVERVIEW_H
#define STINTI_RUNTIME_OVERVIEW_H

#include "../format/number.h"
#include "gauges.h"
#include "harvest.h"
#include "phases.h"

/* The kernel counts resident pages in batches, so two readings of one peak can differ by this much. */
enum { STINTI_PEAK_SLACK = STINTI_MIB / 2 };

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
STINTI_LOCAL stint_place stinti_describe_heap(stinti_heap *heap, bool thorough) {
    const stinti_heap_source *source = STINTI_LOAD(stinti_heap_counts.source);
    heap->reason = source ? NULL : stinti_why_heap_is_uncounted();
    heap->counted = source != NULL;
    return heap->counted ? source->describe(heap, thorough) : NULL;
}

STINTI_LOCAL void stinti_describe_times(stinti_run *run, const stinti_tally *tally, double tick_length) {
    stinti_os_usage usage;
    if (stinti_usage_since_loading(&usage)) {
        run->total.user = usage.user;
        run->total.system = usage.system;
    }
    int64_t last_stop =
        stinti_max(stinti_time_of_tick(tally->last_stop, tick_length) - stinti_phases.loaded, 0);
    stinti_describe_phases(run, tally->is_any_open ? -1 : last_stop, tick_length);
    run->outside = stinti_between(tally->covered, run->total.wall);
    run->outside_is_bound = tally->coverers > 1;
    run->overhead = tally->overhead;
    for (const stinti_layout *layout = STINTI_LOAD(stinti_registry.layouts); layout; layout = layout->next)
        run->overhead += stinti_round(
            (double)stinti_between(STINTI_PEEK(layout->edge_ticks), STINTI_PEEK(layout->first_edge_ticks)) *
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
    }
}

/* The innermost row in which this gauge was highest, if that was at least `lowest`. */
STINTI_NEVER_INLINE uint32_t stinti_row_of_peak(const stinti_profile *profile, uint32_t entry,
                                                int64_t lowest) {
    uint32_t component = stinti_find_component(profile, stinti_built_in[entry]->label),
             best = STINTI_NO_REGION;
    for (uint32_t row = 0; component != STINTI_NO_COMPONENT && row < profile->regions.count; row++) {
        const stinti_metric *metric = stinti_find_metric(&profile->regions.items[row], component);
        if (!metric || metric->peak < lowest || metric->flags & STINTI_SAMPLED_PEAK) continue;
        /* Every region after the peak has the same peak_rss, but only those around it raised that. */
        if (entry == STINTI_PEAK_ENTRY && (!metric->statistics.laps || metric->statistics.max < STINTI_MIB))
            continue;
        uint32_t above = row;
        while (above != STINTI_NO_REGION && above > best) above = profile->regions.items[above].parent;
        if (best != STINTI_NO_REGION && above != best && metric->peak <= lowest + STINTI_PEAK_SLACK) continue;
        lowest = stinti_max(lowest, metric->peak - STINTI_PEAK_SLACK);
        best = row;
    }
    return best;
}

/* By the best evidence there is: a component that knows, the sampler, or getrusage at the stops. */
STINTI_LOCAL void stinti_locate_peak(stinti_rows *rows) {
    stinti_profile *profile = rows->profile;
    stinti_memory *memory = &profile->memory;
    if (memory->peak == STINT_UNAVAILABLE) return;
    int64_t slack = stinti_max(2 * STINTI_PEAK_SLACK, memory->peak / 100), lowest = memory->peak - slack;
    memory->peak_region = stinti_row_of_peak(profile, STINTI_REGION_PEAK_ENTRY, lowest);
    if (memory->peak_region == STINTI_NO_REGION)
        memory->peak_region = stinti_row_of_peak(profile, STINTI_PEAK_ENTRY, lowest);
    memory->peak_region_certainty = STINTI_EXACT;
    if (memory->peak_region != STINTI_NO_REGION) return;
    memory->peak_region_certainty = STINTI_SAMPLED;
    for (size_t i = 0; i < profile->series.count; i++) {
        memory->peak_region = profile->series.items[i].region;
        if (profile->series.items[i].resident >= lowest) return;
    }
    int64_t seen = STINTI_LOAD(stinti_phases.peak);
    bool was_seen = seen >= lowest && seen <= memory->peak + slack;
    memory->peak_region =
        was_seen ? stinti_row_of(rows, STINTI_LOAD(stinti_phases.peak_place)) : STINTI_NO_REGION;
    if (!was_seen) memory->peak_region_certainty = STINTI_UNKNOWN;
}

#endif
