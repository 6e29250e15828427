/* A table for sheets and scripts (RFC 4180): a row for each region, a group of columns for each component. */
#include "../common/csv.h"
#include "../common/pages.h"
#include "export.h"
#include "stacks.h"

#include <stint/format/marks.h>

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

static void put_header(stinti_buffer *out, const stinti_profile *profile) {
    stinti_put(out, "id,parent,depth,label,path,count,threads,open,unfinished");
    for (size_t i = 0; i < profile->components.count; i++) {
        const stinti_column *column = &profile->components.items[i];
        const char *unit = column->unit == STINT_NANOSECONDS ? "_ns"
                           : column->unit == STINT_BYTES     ? "_bytes"
                                                             : "";
        put_title(out, column, "laps", "");
        for (size_t figure = 0; figure < STINTI_COUNT_OF(figures); figure++)
            if (has_figure(column, figure)) put_title(out, column, figures[figure].name, unit);
        put_title(out, column, "note", "");
    }
    stinti_put_char(out, '\n');
}

static void put_metric(stinti_buffer *out, const stinti_profile *profile, const stinti_region *region,
                       uint32_t component) {
    const stinti_column *column = &profile->components.items[component];
    const stinti_metric *metric = stinti_find_metric(region, component);
    const char *note = column->available ? NULL : "unavailable";
    put_csv_number(out, metric ? (int64_t)metric->statistics.laps : STINT_UNAVAILABLE);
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

static void put_row(stinti_buffer *out, const stinti_profile *profile, uint32_t index, uint32_t depth) {
    const stinti_region *region = &profile->regions.items[index];
    stinti_put_integer(out, index);
    put_csv_number(out, region->parent == STINTI_NO_REGION ? STINT_UNAVAILABLE : region->parent);
    put_csv_number(out, depth);
    stinti_put_char(out, ',');
    put_csv_cell(out, region->label);
    stinti_put_char(out, ',');
    put_csv_path(out, profile, index, STINTI_NO_REGION);

    const uint64_t counts[] = {region->count, region->threads, region->open, region->unfinished};
    for (size_t i = 0; i < STINTI_COUNT_OF(counts); i++) put_csv_number(out, (int64_t)counts[i]);
    for (uint32_t i = 0; i < profile->components.count; i++) put_metric(out, profile, region, i);
    stinti_put_char(out, '\n');
}

bool write_csv(stinti_buffer *out, const stinti_profile *profile, uint32_t component) {
    (void)component;
    stinti_arena scratch = stinti_arena_on(&system_pages);
    uint32_t *depths = STINTI_NEW(&scratch, uint32_t, profile->regions.count);
    put_header(out, profile);
    for (uint32_t i = 0; depths && i < profile->regions.count; i++) {
        uint32_t parent = profile->regions.items[i].parent;
        depths[i] = parent == STINTI_NO_REGION ? 0 : depths[parent] + 1;
        put_row(out, profile, i, depths[i]);
    }
    return release_scratch(&scratch);
}
