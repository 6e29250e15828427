/* The profile file. docs/profile-format.md describes every key. */
#ifndef STINTI_FORMAT_JSON_H
#define STINTI_FORMAT_JSON_H

#include "../profile/profile.h"
#include "json_writer.h"

enum { STINTI_FORMAT_VERSION = 1 };

STINTI_NEVER_INLINE void stinti_json_nullable(stinti_json *json, const char *key, int64_t value) {
    stinti_json_figure(json, key, value);
    if (value != STINT_UNAVAILABLE) return;
    stinti_json_key(json, key);
    stinti_put(json->out, "null");
}

STINTI_NEVER_INLINE void stinti_json_texts(stinti_json *json, const char *key, const stinti_texts *texts) {
    stinti_json_open(json, key, '[');
    for (size_t i = 0; i < texts->count; i++) stinti_json_text(json, NULL, texts->items[i]);
    stinti_json_close(json, ']');
}

STINTI_NEVER_INLINE void stinti_json_spread(stinti_json *json, const char *key, const stinti_spread *spread,
                                            int64_t sum) {
    if (!spread->members) return;
    stinti_json_open(json, key, '{');
    stinti_json_figure(json, "members", (int64_t)spread->members);
    if (spread->total != sum) stinti_json_figure(json, "total", spread->total);
    if (spread->members > 1) {
        stinti_json_figure(json, "lowest", spread->lowest);
        stinti_json_figure(json, "mean", stinti_spread_mean(spread));
        stinti_json_figure(json, "highest", spread->highest);
    }
    stinti_json_figure(json, "slowest", spread->slowest);
    double imbalance = stinti_imbalance(spread);
    if (spread->members > 1 && imbalance >= 0 && imbalance < 1e15) {
        stinti_json_key(json, "imbalance");
        stinti_put_fixed(json->out, imbalance, 3, 0);
    }
    stinti_json_close(json, '}');
}

STINTI_NEVER_INLINE void stinti_json_run(stinti_json *json, const stinti_run *run) {
    static const char endings[][8] = {"exit", "signal", "running"},
                      phases[][8] = {"before", "inside", "after"};
    static const stinti_field times[] = {STINTI_FIELD(stinti_times, wall, FIGURE),
                                         STINTI_FIELD(stinti_times, user, FIGURE),
                                         STINTI_FIELD(stinti_times, system, FIGURE), STINTI_LAST_FIELD};
    static const stinti_field fields[] = {STINTI_FIELD(stinti_run, phase_tolerance, FIGURE),
                                          STINTI_FIELD(stinti_run, outside, FIGURE),
                                          STINTI_FIELD(stinti_run, outside_is_bound, FLAG),
                                          STINTI_FIELD(stinti_run, overhead, FIGURE),
                                          STINTI_FIELD(stinti_run, sample_interval, FIGURE),
                                          STINTI_FIELD(stinti_run, samples, TALLY),
                                          STINTI_FIELD(stinti_run, by_pid, FLAG),
                                          STINTI_FIELD(stinti_run, start_time, FIGURE),
                                          STINTI_FIELD(stinti_run, thread_count, FIGURE),
                                          STINTI_FIELD(stinti_run, rank_count, FIGURE),
                                          STINTI_FIELD(stinti_run, notes_cut, FLAG),
                                          STINTI_LAST_FIELD};
    json->wrap = true;
    stinti_json_open(json, "run", '{');
    stinti_json_texts(json, "command", &run->command);
    stinti_json_nullable(json, "pid", run->pid);
    stinti_json_key(json, "host");
    stinti_put_json_string(json->out, run->host);
    stinti_json_nullable(json, "rank", run->rank);
    stinti_json_text(json, "ended", endings[run->ended]);
    stinti_json_figure(json, "signal", run->signal);
    stinti_json_figure(json, "status", run->status);
    if (run->processes > 1) stinti_json_figure(json, "runs", (int64_t)run->processes);
    stinti_json_object(json, "total", &run->total, times);
    stinti_json_spread(json, "ranks", &run->ranks, run->total.wall);
    for (size_t i = 0; i < STINTI_PHASES; i++) stinti_json_object(json, phases[i], &run->phases[i], times);
    stinti_json_fields(json, run, fields);
    if (run->tags.count) stinti_json_open(json, "tags", '{');
    for (size_t i = 0; i < run->tags.count; i++) {
        stinti_json_text(json, NULL, run->tags.items[i].key);
        stinti_put(json->out, ": ");
        stinti_put_json_string(json->out, run->tags.items[i].value);
    }
    if (run->tags.count) stinti_json_close(json, '}');
    if (run->notes.count) stinti_json_texts(json, "notes", &run->notes);
    stinti_json_close(json, '}');
}

STINTI_NEVER_INLINE void stinti_json_memory(stinti_json *json, const stinti_profile *profile) {
    static const stinti_field memory[] = {STINTI_FIELD(stinti_memory, resident, FIGURE),
                                          STINTI_FIELD(stinti_memory, anonymous, FIGURE),
                                          STINTI_FIELD(stinti_memory, file_backed, FIGURE),
                                          STINTI_FIELD(stinti_memory, shared, FIGURE),
                                          STINTI_FIELD(stinti_memory, peak, FIGURE),
                                          STINTI_FIELD(stinti_memory, peak_region, INDEX),
                                          STINTI_LAST_FIELD};
    static const stinti_field heap[] = {STINTI_FIELD(stinti_heap, allocated, FIGURE),
                                        STINTI_FIELD(stinti_heap, allocations, FIGURE),
                                        STINTI_FIELD(stinti_heap, peak_live, FIGURE),
                                        STINTI_FIELD(stinti_heap, live, FIGURE),
                                        STINTI_FIELD(stinti_heap, slop, FIGURE),
                                        STINTI_FIELD(stinti_heap, peak_tolerance, FIGURE),
                                        STINTI_FIELD(stinti_heap, peak_region, INDEX),
                                        STINTI_FIELD(stinti_heap, held, FIGURE),
                                        STINTI_FIELD(stinti_heap, resident, FIGURE),
                                        STINTI_FIELD(stinti_heap, held_is_estimate, FLAG),
                                        STINTI_LAST_FIELD};
    stinti_certainty certainty = profile->memory.peak_region_certainty;
    json->wrap = true;
    stinti_json_open(json, "memory", '{');
    stinti_json_fields(json, &profile->memory, memory);
    if (certainty)
        stinti_json_text(json, "peak_region_certainty", certainty == STINTI_EXACT ? "exact" : "sampled");
    stinti_json_close(json, '}');
    json->wrap = true;
    if (profile->heap.counted)
        stinti_json_object(json, "heap", &profile->heap, heap);
    else
        stinti_json_text(json, "heap_reason", profile->heap.reason);
}

STINTI_NEVER_INLINE void stinti_json_component(stinti_json *json, const stinti_profile *profile,
                                               size_t index) {
    const stinti_column *column = &profile->components.items[index];
    stinti_json_text(json, "label", column->label);
    stinti_json_text(json, "unit",
                     column->unit == STINT_NANOSECONDS ? "ns"
                     : column->unit == STINT_BYTES     ? "bytes"
                                                       : "events");
    stinti_json_text(json, "kind", column->kind == STINT_GAUGE ? "gauge" : "counter");
    stinti_json_text(json, "scope", column->scope == STINT_PROCESS ? "process" : "thread");
    stinti_json_key(json, "available");
    stinti_put(json->out, column->available ? "true" : "false");
    stinti_json_flag(json, "partial", column->available && column->partial);
    stinti_json_text(json, column->available ? "remark" : "reason", column->remark);
    stinti_json_text(json, "description", column->description);
    if (column->available && column->scope == STINT_PROCESS) stinti_json_figure(json, "total", column->total);
}

STINTI_NEVER_INLINE void stinti_json_squares(stinti_json *json, stinti_wide squares) {
    char digits[40] = STINTI_ZERO, *first = digits + sizeof digits - 1;
    for (; squares >> 64; squares /= 10) *--first = (char)('0' + (int)(squares % 10));
    uint64_t rest = (uint64_t)squares; /* narrow division is much faster */
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    stinti_json_text(json, "squares", first);
}

STINTI_NEVER_INLINE void stinti_json_laps(stinti_json *json, const stinti_metric *metric, bool counter) {
    const stinti_statistics *statistics = &metric->statistics;
    const stinti_spread *threads = &metric->threads;
    bool varied = statistics->min != statistics->max;
    stinti_json_figure(json, "sum", metric->sum);
    if (counter) stinti_json_figure(json, "self", metric->self);
    stinti_json_figure(json, "min", statistics->min);
    stinti_json_figure(json, "max", statistics->max);
    stinti_json_figure(json, "mean", stinti_mean(statistics));
    stinti_json_figure(json, "stddev", stinti_standard_deviation(statistics));
    if (counter) {
        stinti_json_figure(json, "p50", stinti_percentile(&metric->histogram, statistics, 50));
        stinti_json_figure(json, "p99", stinti_percentile(&metric->histogram, statistics, 99));
    }
    if (statistics->sum != metric->sum) stinti_json_figure(json, "measured_sum", statistics->sum);
    if (varied || statistics->squares != stinti_square(statistics->min) * statistics->laps)
        stinti_json_squares(json, statistics->squares);
    if (counter && varied && metric->histogram.count) {
        stinti_json_open(json, "histogram", '[');
        for (size_t i = 0; i < metric->histogram.count; i++) {
            const stinti_bin *bin = &metric->histogram.items[i];
            stinti_put_phrase(json->out, i ? ",[$n,$n]" : "[$n,$n]", stinti_bucket_floor(bin->bucket),
                              (int64_t)bin->laps);
        }
        stinti_json_close(json, ']');
    }
    if (threads->members > 1 || threads->slowest || threads->total != metric->sum)
        stinti_json_spread(json, "threads", threads, metric->sum);
    stinti_json_spread(json, "ranks", &metric->ranks, metric->sum);
}

STINTI_NEVER_INLINE void stinti_json_region(stinti_json *json, const stinti_profile *profile, size_t index) {
    static const stinti_field fields[] = {
        STINTI_FIELD(stinti_region, count, FIGURE),   STINTI_FIELD(stinti_region, threads, FIGURE),
        STINTI_FIELD(stinti_region, open, FIGURE),    STINTI_FIELD(stinti_region, unfinished, FIGURE),
        STINTI_FIELD(stinti_region, ranks, TALLY),    STINTI_FIELD(stinti_region, async, FLAG),
        STINTI_FIELD(stinti_region, overhead, TALLY), STINTI_LAST_FIELD};
    const stinti_region *region = &profile->regions.items[index];
    stinti_json_figure(json, "id", (int64_t)index);
    stinti_json_nullable(json, "parent",
                         region->parent == STINTI_NO_REGION ? STINT_UNAVAILABLE : (int64_t)region->parent);
    stinti_json_key(json, "label");
    if (!stinti_put_json_string(json->out, region->label)) {
        stinti_json_open(json, "label_hex", '"');
        for (const char *byte = region->label; *byte; byte++)
            stinti_put_hex(json->out, "", (unsigned char)*byte, 2);
        stinti_json_close(json, '"');
    }
    stinti_json_fields(json, region, fields);
    stinti_json_open(json, "metrics", '{');
    for (const stinti_metric *metric = region->metrics; metric; metric = metric->next) {
        const stinti_column *column = &profile->components.items[metric->component];
        if (!column->available) continue;
        stinti_json_text(json, NULL, column->label);
        stinti_put(json->out, ": {");
        json->first = true;
        stinti_json_figure(json, "laps", (int64_t)metric->statistics.laps);
        if (metric->statistics.laps) stinti_json_laps(json, metric, column->kind == STINT_COUNTER);
        if (column->kind == STINT_GAUGE) stinti_json_figure(json, "peak", metric->peak);
        if (metric->samples) stinti_json_figure(json, "samples", (int64_t)metric->samples);
        stinti_json_flag(json, "estimate", metric->flags & STINTI_ESTIMATE);
        stinti_json_flag(json, "bound", metric->flags & STINTI_BOUND);
        stinti_json_flag(json, "partial", metric->flags & STINTI_PARTIAL);
        stinti_json_flag(json, "sampled", metric->flags & STINTI_SAMPLED_PEAK);
        stinti_json_close(json, '}');
    }
    stinti_json_close(json, '}');
}

STINTI_NEVER_INLINE void stinti_json_point(stinti_json *json, const stinti_profile *profile, size_t index) {
    static const stinti_field fields[] = {
        STINTI_FIELD(stinti_point, time, FIGURE),      STINTI_FIELD(stinti_point, resident, FIGURE),
        STINTI_FIELD(stinti_point, heap_live, FIGURE), STINTI_FIELD(stinti_point, region, INDEX),
        STINTI_FIELD(stinti_point, skipped, TALLY),    STINTI_LAST_FIELD};
    static const stinti_field thread_fields[] = {STINTI_FIELD(stinti_thread_region, thread, INDEX),
                                                 STINTI_FIELD(stinti_thread_region, region, INDEX),
                                                 STINTI_LAST_FIELD};
    const stinti_point *point = &profile->series.items[index];
    stinti_json_fields(json, point, fields);
    if (!point->threads.count) return;
    stinti_json_open(json, "threads", '[');
    for (size_t i = 0; i < point->threads.count; i++)
        stinti_json_object(json, NULL, &point->threads.items[i], thread_fields);
    stinti_json_close(json, ']');
}

STINTI_NEVER_INLINE void stinti_json_event(stinti_json *json, const stinti_profile *profile, size_t index) {
    static const stinti_field fields[] = {STINTI_FIELD(stinti_event, start, FIGURE),
                                          STINTI_FIELD(stinti_event, end, FIGURE),
                                          STINTI_FIELD(stinti_event, resident, FIGURE),
                                          STINTI_FIELD(stinti_event, region, INDEX),
                                          STINTI_FIELD(stinti_event, thread, INDEX),
                                          STINTI_FIELD(stinti_event, async, FLAG),
                                          STINTI_LAST_FIELD};
    stinti_json_fields(json, &profile->timeline.items[index], fields);
}

STINTI_NEVER_INLINE void stinti_json_window(stinti_json *json, const stinti_profile *profile, size_t index) {
    static const stinti_field fields[] = {STINTI_FIELD(stinti_window, first_step, FIGURE),
                                          STINTI_FIELD(stinti_window, steps, FIGURE),
                                          STINTI_FIELD(stinti_window, start, FIGURE),
                                          STINTI_FIELD(stinti_window, end, FIGURE),
                                          STINTI_FIELD(stinti_window, resident, FIGURE),
                                          STINTI_FIELD(stinti_window, heap_live, FIGURE),
                                          STINTI_LAST_FIELD};
    static const stinti_field entry_fields[] = {
        STINTI_FIELD(stinti_window_entry, region, INDEX), STINTI_FIELD(stinti_window_entry, count, FIGURE),
        STINTI_FIELD(stinti_window_entry, sum, FIGURE), STINTI_LAST_FIELD};
    const stinti_window *window = &profile->windows.items[index];
    stinti_json_fields(json, window, fields);
    stinti_json_open(json, "entries", '[');
    for (size_t i = 0; i < window->entries.count; i++) {
        const stinti_window_entry *entry = &window->entries.items[i];
        stinti_json_open(json, NULL, '{');
        stinti_json_text(json, "component", profile->components.items[entry->component].label);
        stinti_json_fields(json, entry, entry_fields);
        stinti_json_close(json, '}');
    }
    stinti_json_close(json, ']');
}

/* A list of objects, one a line. */
STINTI_NEVER_INLINE void
stinti_json_list(stinti_json *json, const char *key, const stinti_profile *profile, size_t count,
                 void (*put_members)(stinti_json *, const stinti_profile *, size_t)) {
    json->wrap = true;
    stinti_json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        json->wrap = true;
        stinti_json_open(json, NULL, '{');
        put_members(json, profile, i);
        stinti_json_close(json, '}');
    }
    stinti_json_close(json, ']');
}

/* The profile's object without its braces, so that a caller can add members, each after a comma. */
STINTI_NEVER_INLINE void stinti_put_json_members(stinti_buffer *out, const stinti_profile *profile) {
    stinti_json json = {out, true, false};
    stinti_json_text(&json, "format", "stint");
    stinti_json_figure(&json, "version", STINTI_FORMAT_VERSION);
    stinti_json_run(&json, &profile->run);
    stinti_json_memory(&json, profile);
    stinti_json_list(&json, "components", profile, profile->components.count, stinti_json_component);
    stinti_json_list(&json, "regions", profile, profile->regions.count, stinti_json_region);
    if (profile->series.count)
        stinti_json_list(&json, "series", profile, profile->series.count, stinti_json_point);
    if (profile->timeline.count)
        stinti_json_list(&json, "timeline", profile, profile->timeline.count, stinti_json_event);
    if (profile->windows.count)
        stinti_json_list(&json, "windows", profile, profile->windows.count, stinti_json_window);
}

STINTI_LOCAL void stinti_put_json(stinti_buffer *out, const stinti_profile *profile) {
    stinti_put_char(out, '{');
    stinti_put_json_members(out, profile);
    stinti_put(out, "}\n");
}

#endif
