/* A table for sheets and scripts (RFC 4180): a row for each region, a group of columns for each component. */
#include "../common/csv.h"
#include "../common/pages.h"
#include "../stacks/stacks.h"
#include "export.h"
#include "stacks.h"

#include <stint/format/rates.h>

#include <stdio.h>

/* A component's columns between its laps and its note. */
static const struct {
    const char *name;
    stinti_statistic statistic;
    bool of_counter, of_gauge;
} figures[] = {{"sum", STINTI_FIGURE_SUM, true, true},       {"self", STINTI_FIGURE_SELF, true, false},
               {"peak", STINTI_FIGURE_PEAK, false, true},    {"min", STINTI_FIGURE_MIN, true, true},
               {"max", STINTI_FIGURE_MAX, true, true},       {"mean", STINTI_FIGURE_MEAN, true, true},
               {"stddev", STINTI_FIGURE_STDDEV, true, true}, {"p50", STINTI_FIGURE_P50, true, false},
               {"p99", STINTI_FIGURE_P99, true, false},      {"p999", STINTI_FIGURE_P999, true, false}};

static bool has_figure(const stinti_column *column, size_t figure) {
    return column->kind == STINT_GAUGE ? figures[figure].of_gauge : figures[figure].of_counter;
}

static void put_title(stinti_buffer *out, const stinti_column *column, const char *name, const char *unit) {
    stinti_put_char(out, ',');
    open_csv_text(out, column->label);
    put_csv_text(out, column->label);
    stinti_put_char(out, '_');
    stinti_put(out, name);
    stinti_put(out, unit);
    stinti_put_char(out, '"');
}

static const char *unit_of(const stinti_column *column) {
    return column->unit == STINT_NANOSECONDS ? "_ns" : column->unit == STINT_BYTES ? "_bytes" : "";
}

/* The components' spreads and rates follow all their figures. */
typedef struct {
    const stinti_profile *profile;
    uint32_t first, wall;
    bool has_spread[2]; /* among threads, and among ranks */
} sheet;

static uint32_t component_at(const sheet *table, uint32_t place) {
    return !place ? table->first : place - (place <= table->first);
}

static void put_spread_titles(stinti_buffer *out, const stinti_column *column, bool by_rank) {
    static const char *const names[][7] = {
        {"threads", "thread_lowest", "thread_mean", "thread_highest", "thread_imbalance", "slowest_thread",
         "slowest_thread_rank"},
        {"ranks", "rank_lowest", "rank_mean", "rank_highest", "rank_imbalance", "slowest_rank", NULL}};
    for (size_t i = 0; i < STINTI_COUNT_OF(*names) && names[by_rank][i]; i++)
        put_title(out, column, names[by_rank][i], i >= 1 && i <= 3 ? unit_of(column) : "");
}

static void put_header(stinti_buffer *out, const sheet *table) {
    const stinti_profile *profile = table->profile;
    stinti_put(out, "id,parent,depth,label,path,count,threads,open,unfinished");
    for (uint32_t i = 0; i < profile->components.count; i++) {
        const stinti_column *column = &profile->components.items[component_at(table, i)];
        put_title(out, column, "laps", "");
        for (size_t figure = 0; figure < STINTI_COUNT_OF(figures); figure++)
            if (has_figure(column, figure)) put_title(out, column, figures[figure].name, unit_of(column));
        put_title(out, column, "note", "");
    }
    for (uint32_t i = 0; i < profile->components.count; i++) {
        const stinti_column *column = &profile->components.items[component_at(table, i)];
        for (int by_rank = 0; by_rank < 2; by_rank++)
            if (table->has_spread[by_rank]) put_spread_titles(out, column, by_rank);
        if (!stinti_has_rate(column) || table->wall == STINTI_NO_COMPONENT) continue;
        put_title(out, column, "per_second", "");
        put_title(out, column, "per_second_note", "");
    }
    if (stack_rows_of(table->profile)) stinti_put(out, ",kind,sum_error,self_error");
    stinti_put_char(out, '\n');
}

static void put_spread(stinti_buffer *out, const stinti_profile *profile, const stinti_metric *metric,
                       bool by_rank) {
    const stinti_spread *spread = stinti_spread_of(profile, metric, by_rank);
    const bool is_known = spread->members > !by_rank;
    const int64_t numbers[] = {(int64_t)spread->members, spread->lowest, stinti_spread_mean(spread),
                               spread->highest};
    for (size_t i = 0; i < STINTI_COUNT_OF(numbers); i++)
        put_csv_number(out, is_known ? numbers[i] : STINT_UNAVAILABLE);
    stinti_put_char(out, ',');
    if (spread->members > 1 && stinti_imbalance(spread) >= 0)
        stinti_put_fixed(out, stinti_imbalance(spread), 3, 0);
    put_csv_number(out, is_known ? spread->slowest : STINT_UNAVAILABLE);
    if (by_rank) return;
    put_csv_number(out, !is_known                    ? STINT_UNAVAILABLE
                        : profile->run.processes > 1 ? metric->team_rank
                                                     : profile->run.rank);
}

static void put_rate(stinti_buffer *out, const sheet *table, const stinti_region *region,
                     const stinti_metric *metric) {
    unsigned marks = 0;
    char digits[32] = "";
    double rate =
        stinti_rate_of(table->profile, region, metric, stinti_measured(region, table->wall), &marks);
    const char *note = rate >= 0 ? stinti_mark_word(marks) : NULL;
    if (rate >= 0) snprintf(digits, sizeof digits, rate < 1e6 ? "%.6g" : "%.0f", rate);
    stinti_put_char(out, ',');
    stinti_put(out, digits);
    stinti_put_char(out, ',');
    if (note) stinti_put(out, note);
}

static void put_metric(stinti_buffer *out, const stinti_profile *profile, const stinti_region *region,
                       uint32_t component) {
    const stinti_column *column = &profile->components.items[component];
    const stinti_metric *metric = stinti_find_metric(region, component);
    const char *note = column->available ? NULL : "unavailable";
    put_csv_number(out, metric && !stinti_is_uncounted(region) ? (int64_t)metric->statistics.laps
                                                               : STINT_UNAVAILABLE);
    for (size_t i = 0; i < STINTI_COUNT_OF(figures); i++) {
        if (!has_figure(column, i)) continue;
        stinti_figure figure = stinti_figure_of(profile, region, metric, figures[i].statistic);
        put_csv_number(out, figure.amount);
        if (!note) note = stinti_mark_word(figure.marks);
    }
    if (!note && metric && column->partial) note = "partial";
    stinti_put_char(out, ',');
    if (note) stinti_put(out, note);
}

static void put_row(stinti_buffer *out, const sheet *table, uint32_t index, uint32_t depth) {
    const stinti_profile *profile = table->profile;
    const stinti_region *region = &profile->regions.items[index];
    stinti_put_integer(out, index);
    put_csv_number(out, region->parent == STINTI_NO_REGION ? STINT_UNAVAILABLE : region->parent);
    put_csv_number(out, depth);
    stinti_put_char(out, ',');
    put_csv_cell(out, region->label);
    stinti_put_char(out, ',');
    put_csv_path(out, profile, index, STINTI_NO_REGION);

    const uint64_t counts[] = {region->count, region->threads, region->open, region->unfinished};
    for (size_t i = 0; i < STINTI_COUNT_OF(counts); i++)
        put_csv_number(out, stinti_is_uncounted(region) ? STINT_UNAVAILABLE : (int64_t)counts[i]);
    for (uint32_t i = 0; i < profile->components.count; i++)
        put_metric(out, profile, region, component_at(table, i));
    for (uint32_t i = 0; i < profile->components.count; i++) {
        uint32_t component = component_at(table, i);
        const stinti_metric *metric = stinti_find_metric(region, component);
        for (int by_rank = 0; by_rank < 2; by_rank++)
            if (table->has_spread[by_rank]) put_spread(out, profile, metric, by_rank);
        if (stinti_has_rate(&profile->components.items[component]) && table->wall != STINTI_NO_COMPONENT)
            put_rate(out, table, region, metric);
    }
    const stack_row *rows = stack_rows_of(profile);
    if (rows) {
        stinti_put(out, rows[index].is_function ? ",function" : ",region");
        put_csv_number(out, rows[index].error ? rows[index].error : STINT_UNAVAILABLE);
        put_csv_number(out, rows[index].self_error ? rows[index].self_error : STINT_UNAVAILABLE);
    }
    stinti_put_char(out, '\n');
}

bool write_csv(stinti_buffer *out, const stinti_profile *profile, uint32_t component) {
    sheet table = {profile,
                   component == STINTI_NO_COMPONENT ? 0 : component,
                   stinti_find_component(profile, "wall_clock"),
                   {false, profile->run.processes > 1}};
    for (size_t i = 0; i < profile->regions.count; i++)
        for (const stinti_metric *metric = profile->regions.items[i].metrics; metric; metric = metric->next)
            table.has_spread[0] |= stinti_spread_of(profile, metric, false)->members > 1;
    stinti_arena scratch = stinti_arena_on(&system_pages);
    uint32_t *depths = STINTI_NEW(&scratch, uint32_t, profile->regions.count);
    put_header(out, &table);
    for (uint32_t i = 0; depths && i < profile->regions.count; i++) {
        uint32_t parent = profile->regions.items[i].parent;
        depths[i] = parent == STINTI_NO_REGION ? 0 : depths[parent] + 1;
        put_row(out, &table, i, depths[i]);
    }
    return release_scratch(&scratch);
}
