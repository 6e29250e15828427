/* Reads the list of regions, with their metrics. */
#include "draft.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    stinti_metric metric;
    int64_t deviation;
    bool has_squares, estimate, bound, partial, sampled;
} spelled_metric;

typedef struct {
    draft_region draft;
    const char *exact_label;
} spelled_region;

/* A string of digits, because tools that hold numbers as doubles would round it. */
static void read_squares(profile_draft *draft, void *member) {
    spelled_metric *spelled = member;
    const char *text = json_string(draft->json);
    json_reader digits;
    json_from_memory(&digits, text, strlen(text));
    spelled->metric.statistics.squares = json_wide(&digits);
    spelled->has_squares = true;
    if (!json_finish(&digits)) json_fail(draft->json, "\"squares\" is not a string of digits");
    json_release(&digits);
}

static void read_histogram(profile_draft *draft, void *member) {
    json_reader *json = draft->json;
    for (json_open_array(json); json_next_item(json);) {
        uint64_t pair[2] = {0, 0};
        size_t count = 0;
        for (json_open_array(json); json_next_item(json); count++) pair[count % 2] = json_count(json);
        if (count != 2) json_fail(json, "a histogram's bucket is not [floor, laps]");
        if (pair[1])
            stinti_histogram_add(&draft->profile->arena, member, stinti_bucket_of((int64_t)pair[0]), pair[1]);
    }
}

/* Works out what the file may leave out. Gives what is wrong with the laps' figures, or NULL. */
static const char *complete_statistics(spelled_metric *spelled) {
    stinti_statistics *statistics = &spelled->metric.statistics;
    if (spelled->metric.sum == STINT_UNAVAILABLE) return "has laps but no \"sum\"";
    if (statistics->sum == STINT_UNAVAILABLE) statistics->sum = spelled->metric.sum;
    if (statistics->laps == 1 && statistics->min == STINT_UNAVAILABLE) statistics->min = statistics->sum;
    if (statistics->laps == 1 && statistics->max == STINT_UNAVAILABLE) statistics->max = statistics->sum;
    if (statistics->min == STINT_UNAVAILABLE || statistics->max == STINT_UNAVAILABLE)
        return "has several laps but lacks \"min\" or \"max\"";
    if (statistics->min > statistics->max) return "has a \"min\" above its \"max\"";
    if (spelled->has_squares) return NULL;
    if (statistics->min == statistics->max) {
        stinti_wide square = stinti_square(statistics->min), most = ~(stinti_wide)0;
        statistics->squares = square > most / statistics->laps ? most : square * statistics->laps;
        return NULL;
    }
    if (spelled->deviation < 0) return "has different laps but no \"stddev\"";
    stinti_set_scatter(statistics, (double)stinti_square(spelled->deviation) * (double)statistics->laps);
    return NULL;
}

/* Naming a derived key spares a search of the whole table for it. */
static void skip_derived(profile_draft *draft, void *unused) {
    (void)unused;
    json_skip(draft->json);
}

static void read_metric(profile_draft *draft, stinti_metric *metric) {
    static const key_rule fields[] = {
        REQUIRED(spelled_metric, metric.statistics.laps, "laps", read_tally_field),
        OPTIONAL(spelled_metric, metric.sum, "sum", read_figure_field),
        OPTIONAL(spelled_metric, metric.self, "self", read_figure_field),
        OPTIONAL(spelled_metric, metric.statistics.min, "min", read_figure_field),
        OPTIONAL(spelled_metric, metric.statistics.max, "max", read_figure_field),
        {"mean", skip_derived, 0, false},
        OPTIONAL(spelled_metric, deviation, "stddev", read_figure_field),
        {"p50", skip_derived, 0, false},
        {"p99", skip_derived, 0, false},
        OPTIONAL(spelled_metric, metric.statistics.sum, "measured_sum", read_figure_field),
        OPTIONAL(spelled_metric, metric, "squares", read_squares),
        OPTIONAL(spelled_metric, metric.histogram, "histogram", read_histogram),
        OPTIONAL(spelled_metric, metric.peak, "peak", read_figure_field),
        OPTIONAL(spelled_metric, metric.samples, "samples", read_tally_field),
        OPTIONAL(spelled_metric, estimate, "estimate", read_flag_field),
        OPTIONAL(spelled_metric, bound, "bound", read_flag_field),
        OPTIONAL(spelled_metric, partial, "partial", read_flag_field),
        OPTIONAL(spelled_metric, sampled, "sampled", read_flag_field),
        OPTIONAL(spelled_metric, metric.threads, "threads", read_spread_field),
        OPTIONAL(spelled_metric, metric.ranks, "ranks", read_spread_field),
    };
    const int64_t none = STINT_UNAVAILABLE;
    spelled_metric spelled = {.metric = {.sum = none,
                                         .self = none,
                                         .peak = none,
                                         .statistics = {.sum = none, .min = none, .max = none}},
                              .deviation = none};
    json_place place = READ_FIELDS(draft, "a metric", fields, &spelled);
    const char *fault = spelled.metric.statistics.laps ? complete_statistics(&spelled) : NULL;
    if (fault) json_fail_at(draft->json, place, "a metric %s", fault);
    *metric = spelled.metric;
    if (!metric->statistics.laps) {
        metric->statistics = (stinti_statistics){0};
        metric->sum = metric->self = 0;
    }
    metric->flags = (spelled.estimate ? STINTI_ESTIMATE : 0U) | (spelled.bound ? STINTI_BOUND : 0U) |
                    (spelled.partial ? STINTI_PARTIAL : 0U) | (spelled.sampled ? STINTI_SAMPLED_PEAK : 0U);
    complete_spread(&metric->threads, metric->sum);
    complete_spread(&metric->ranks, metric->sum);
}

static void read_metrics(profile_draft *draft, void *member) {
    json_reader *json = draft->json;
    stinti_metric **first = member;
    for (json_open_object(json); json_next_key(json);) {
        uint32_t name = name_component(draft, json_key(json));
        for (const stinti_metric *other = *first; other; other = other->next)
            if (other->component == name)
                json_fail(json, "a region has the metric \"%.50s\" twice", json_key(json));
        if (json_null(json)) continue;
        stinti_metric *metric = check_memory(draft, STINTI_NEW(&draft->profile->arena, stinti_metric, 1));
        if (!metric) return;
        read_metric(draft, metric);
        metric->component = name;
        metric->next = *first;
        *first = metric;
    }
}

static char *read_scratch_text(profile_draft *draft) {
    const char *text = json_string(draft->json);
    return check_memory(draft, stinti_copy_text(&draft->scratch, text, strlen(text)));
}

static void read_label(profile_draft *draft, void *member) {
    *(const char **)member = read_scratch_text(draft);
}

static void read_hex_label(profile_draft *draft, void *member) {
    char *label = read_scratch_text(draft), *out = label;
    if (!label) return;
    for (const char *in = label; *in; in += 2) {
        const char digits[] = {in[0], in[1], '\0'};
        bool valid = isxdigit((unsigned char)in[0]) && isxdigit((unsigned char)in[1]);
        *out = (char)strtol(digits, NULL, 16);
        if (!valid || !*out++) {
            json_fail(draft->json, "\"label_hex\" must be pairs of hexadecimal digits, other than 00");
            return;
        }
    }
    *out = '\0';
    *(const char **)member = label;
}

void read_draft_regions(profile_draft *draft, void *unused) {
    static const key_rule fields[] = {
        REQUIRED(spelled_region, draft.id, "id", read_id_field),
        OPTIONAL(spelled_region, draft.region.parent, "parent", read_id_field),
        REQUIRED(spelled_region, draft.region.label, "label", read_label),
        OPTIONAL(spelled_region, exact_label, "label_hex", read_hex_label),
        REQUIRED(spelled_region, draft.region.count, "count", read_tally_field),
        OPTIONAL(spelled_region, draft.region.threads, "threads", read_tally_field),
        OPTIONAL(spelled_region, draft.region.open, "open", read_tally_field),
        OPTIONAL(spelled_region, draft.region.unfinished, "unfinished", read_tally_field),
        OPTIONAL(spelled_region, draft.region.ranks, "ranks", read_tally_field),
        OPTIONAL(spelled_region, draft.region.async, "async", read_flag_field),
        OPTIONAL(spelled_region, draft.region.overhead, "overhead", read_figure_field),
        OPTIONAL(spelled_region, draft.region.metrics, "metrics", read_metrics),
    };
    (void)unused;
    for (json_open_array(draft->json); json_next_item(draft->json);) {
        spelled_region spelled = {.draft = {.region.parent = STINTI_NO_REGION, .index = STINTI_NO_REGION}};
        spelled.draft.place = READ_FIELDS(draft, "a region", fields, &spelled);
        if (spelled.exact_label) spelled.draft.region.label = spelled.exact_label;
        if (draft->regions.count == PROFILE_MAX_REGIONS)
            json_fail(draft->json, "more regions than the limit of %d", PROFILE_MAX_REGIONS);
        draft_region *region = check_memory(draft, STINTI_APPEND(&draft->scratch, draft->regions));
        if (region) *region = spelled.draft;
    }
}
