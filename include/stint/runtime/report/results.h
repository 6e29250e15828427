/* Results for the program itself: one region's figures, or the whole report. */
#ifndef STINTI_RUNTIME_REPORT_RESULTS_H
#define STINTI_RUNTIME_REPORT_RESULTS_H

#include "output.h"

/* From the end, since a label may itself hold the separator. */
STINTI_LOCAL bool stinti_is_path_of(const stinti_profile *profile, uint32_t row, const char *path) {
    for (size_t end = strlen(path);; end -= 3) {
        const stinti_region *region = &profile->regions.items[row];
        size_t length = strlen(region->label);
        if (length > end || memcmp(path + (end -= length), region->label, length) != 0) return false;
        if ((row = region->parent) == STINTI_NO_REGION) return !end;
        if (end < 3 || memcmp(path + end - 3, " > ", 3) != 0) return false;
    }
}

STINTI_LOCAL double stinti_in_unit_of_get(int64_t figure, const stinti_column *column) {
    const stint_meter any = STINT_METER_INIT;
    return figure == STINT_UNAVAILABLE ? stinti_nan() : stinti_display(&any, figure, column->unit);
}

STINTI_LOCAL void stinti_stats_of_metric(const stinti_metric *metric, const stinti_column *column,
                                         stint_stats *stats) {
    const stinti_statistics *laps = &metric->statistics;
    stats->peak = stinti_in_unit_of_get(metric->peak, column);
    if (metric->level.readings) stats->last = stinti_in_unit_of_get(metric->level.last, column);
    if (!laps->laps) return;
    stats->sum = stinti_in_unit_of_get(metric->sum, column);
    stats->min = stinti_in_unit_of_get(laps->min, column);
    stats->mean = metric->flags & STINTI_ESTIMATE
                      ? stats->sum / (double)stats->count
                      : stinti_in_unit_of_get(laps->sum, column) / (double)laps->laps;
    stats->max = stinti_in_unit_of_get(laps->max, column);
    if (column->kind == STINT_GAUGE) return;
    stats->self = stinti_in_unit_of_get(metric->self, column);
    stats->p50 = stinti_in_unit_of_get(stinti_percentile(&metric->histogram, laps, 50), column);
    stats->p99 = stinti_in_unit_of_get(stinti_percentile(&metric->histogram, laps, 99), column);
}

STINTI_LOCAL void stinti_stats_of_value(const stinti_noted *noted, stint_stats *stats) {
    if (!(stats->count = noted->count)) return;
    stats->min = noted->min;
    stats->max = noted->max;
    stats->last = noted->last;
    if (!stinti_has_sum(noted)) return;
    stats->sum = noted->sum;
    stats->mean = stinti_mean_noted(noted);
}

typedef struct {
    const char *path, *name;
    stint_stats *stats;
    bool is_answered;
} stinti_question;

STINTI_LOCAL void stinti_answer(const stinti_collection *collection, void *context) {
    stinti_question *question = (stinti_question *)context;
    const stinti_profile *profile = collection->profile;
    uint32_t row = 0, component = stinti_find_component(profile, question->name);
    while (row < profile->regions.count && !stinti_is_path_of(profile, row, question->path)) row++;
    if (row == profile->regions.count || profile->arena.exhausted) return;
    const stinti_region *region = &profile->regions.items[row];
    const stinti_metric *metric = stinti_find_metric(region, component);
    const stinti_value *value = stinti_find_value(region, stinti_find_value_name(profile, question->name));
    if (metric) {
        question->stats->count = region->count;
        stinti_stats_of_metric(metric, &profile->components.items[component], question->stats);
    } else if (value) {
        stinti_stats_of_value(&value->noted, question->stats);
    }
    question->is_answered = metric || value;
}

STINTI_LOCAL void stinti_serve_question(void *question) {
    stinti_profile profile;
    stinti_profile_init(&profile, &stinti_os_pages);
    stinti_collect(&profile, STINTI_ENDED_RUNNING, stinti_answer, question);
    stinti_profile_release(&profile);
}

STINTI_LOCAL int stinti_query(const char *path, const char *name, stint_stats *stats) {
    stint_stats unwanted;
    stinti_question question = {path && *path ? path : STINTI_NO_REGION_LABEL, name,
                                stats ? stats : &unwanted, false};
    int saved = errno;
    stinti_blank_stats(question.stats);
    if (name && stinti_has_begun()) stinti_do_aside(stinti_serve_question, &question);
    errno = saved;
    return question.is_answered ? 0 : -1;
}

typedef struct {
    stinti_arena arena;
    char *bytes; /* a NUL follows them */
    size_t size, capacity;
    bool is_json, is_whole;
} stinti_rendering;

STINTI_LOCAL int stinti_add_to_rendering(void *context, const char *bytes, size_t size) {
    stinti_rendering *text = (stinti_rendering *)context;
    if (text->size + size >= text->capacity) {
        char *larger = STINTI_NEW(&text->arena, char, text->capacity = 2 * (text->size + size));
        if (!larger) return ENOMEM;
        if (text->size) memcpy(larger, text->bytes, text->size);
        text->bytes = larger;
    }
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    return 0;
}

STINTI_LOCAL void stinti_render(void *context) {
    stinti_rendering *text = (stinti_rendering *)context;
    char bytes[4096];
    stinti_buffer out = stinti_buffer_on(bytes, sizeof bytes, stinti_add_to_rendering, text);
    stinti_profile profile;
    stinti_profile_init(&profile, &stinti_os_pages);
    profile.run.ended = STINTI_ENDED_RUNNING;
    stinti_fill_profile(&profile);
    text->is_whole = !profile.arena.exhausted && !stinti_put_report(&out, &profile, text->is_json);
    stinti_profile_release(&profile);
}

/* The function gets the report in one piece, on the caller's own stack and with no lock held. */
STINTI_LOCAL int stinti_write_to(void (*write)(void *, const char *, size_t), void *context,
                                 const char *format) {
    stinti_rendering text = {stinti_arena_on(&stinti_os_pages), NULL, 0, 0, false, false};
    if (!stinti_is_on()) return 0;
    text.is_json = format && stinti_text_is(format, "json");
    if (!write || !(text.is_json || (format && stinti_text_is(format, "text")))) {
        stinti_warn("ignored stint_write_to in the format ", format ? format : "(null)",
                    write ? ": it is text or json" : ": its function is a null pointer");
        return -1;
    }
    stinti_do_aside(stinti_render, &text);
    if (text.is_whole)
        write(context, text.size ? text.bytes : "", text.size);
    else
        stinti_warn_of("cannot take a profile", NULL, "", ENOMEM);
    stinti_arena_release(&text.arena);
    return text.is_whole ? 0 : -1;
}

#endif
