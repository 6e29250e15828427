/* The windows view: figures for each time step, and then the trend of each region and of memory. */
#include "windows.h"

#include "../common/ranking.h"
#include "retention.h"
#include "views.h"
#include "window_values.h"

#include <stint/profile/merge.h>

enum { STEP_COLUMNS = 5, TITLE_WIDTH = 16, VERDICT_WIDTH = 24 };

/* A region must move by this part of a whole step for its change to be pointed out. */
static const double least_share = 0.01;

typedef struct {
    stinti_report *report;
    stinti_outline outline;
    size_t stepped;             /* the windows that end in a mark */
    size_t points;              /* which are gathered into this many, */
    double steps[TREND_POINTS]; /* of this many steps each */
    trend_series step_time, resident, heap_live;
    /* For the component being shown: */
    uint32_t component;
    double **sums;     /* for each region with entries, its sum at each point */
    double **retained; /* and the change in what it retains, if the component is a gauge of bytes */
    retention memory;
    bool *listed; /* it or a descendant has entries */
    double least_change;
    uint32_t columns[STEP_COLUMNS];
    char titles[STEP_COLUMNS][16 * TITLE_WIDTH];
    size_t column_count;
} windows_view;

static const char *const process_titles[PROCESS_ROWS] = {"time for a step", "resident memory", "live heap"};

size_t count_stepped_windows(const stinti_profile *profile) {
    size_t count = 0;
    while (count < profile->windows.count && profile->windows.items[count].steps) count++;
    return count;
}

const char *why_windows_were_dropped(const stinti_profile *profile) {
    for (size_t i = 0; i < profile->run.notes.count; i++)
        if (!strcmp(profile->run.notes.items[i], STINTI_DROPPED_WINDOWS)) return STINTI_DROPPED_WINDOWS;
    return NULL;
}

int64_t mean_of_steps(const stinti_window *window, double sum) {
    return stinti_round(sum / (window->steps ? (double)window->steps : 1));
}

int64_t process_figure(const stinti_window *window, process_row row) {
    if (row == STEP_TIME) return mean_of_steps(window, (double)window->end - (double)window->start);
    return row == STEP_RESIDENT ? stinti_highest_part(window->resident, window->others_resident)
                                : stinti_highest_part(window->heap_live, window->others_heap_live);
}

static size_t point_of(const windows_view *view, size_t window) {
    return window * view->points / view->stepped;
}

static const stinti_column *column_of(const windows_view *view) {
    return &view->report->profile->components.items[view->component];
}

/* A level that some window lacks has no series. */
static void gather_process(windows_view *view) {
    const stinti_window *windows = view->report->profile->windows.items;
    view->step_time.count = view->resident.count = view->heap_live.count = view->points;
    view->resident.is_level = view->heap_live.is_level = true;
    for (size_t i = 0; i < view->stepped; i++) {
        const stinti_window *window = &windows[i];
        size_t point = point_of(view, i);
        view->steps[point] += (double)window->steps;
        view->step_time.values[point] += (double)window->end - (double)window->start;
        view->step_time.steps[point] = view->resident.steps[point] = view->heap_live.steps[point] =
            (double)window->first_step + (double)window->steps;
        view->resident.values[point] = (double)process_figure(window, STEP_RESIDENT);
        view->heap_live.values[point] = (double)process_figure(window, STEP_HEAP_LIVE);
        if (window->resident == STINT_UNAVAILABLE) view->resident.count = 0;
        if (window->heap_live == STINT_UNAVAILABLE) view->heap_live.count = 0;
    }
    for (size_t point = 0; point < view->points; point++) view->step_time.values[point] /= view->steps[point];
}

static bool is_memory(const stinti_column *column) {
    return column->kind == STINT_GAUGE && column->unit == STINT_BYTES;
}

/* A counter's cost for each step, or all that a gauge has changed by so far. */
static trend_series series_of(const windows_view *view, const double *sums) {
    trend_series series = view->step_time;
    series.is_level = column_of(view)->kind == STINT_GAUGE;
    double so_far = 0;
    for (size_t point = 0; point < view->points; point++) {
        so_far += sums[point];
        series.values[point] = series.is_level ? so_far : sums[point] / view->steps[point];
    }
    return series;
}

/* Where the windows have no level of the process for the gauge, the top rows stand for it. */
static void gather_retention(windows_view *view) {
    const stinti_profile *profile = view->report->profile;
    const char *label = column_of(view)->label;
    double top_rows[TREND_POINTS] = {0};
    view->memory = (retention){.sample = (double)owners_sample(profile)};
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        if (!view->sums[i]) continue;
        trend_series series = series_of(view, view->sums[i]);
        trend found = find_trend(&series);
        if (rise_of(&found) > view->memory.highest_rise) view->memory.highest_rise = rise_of(&found);
        for (size_t point = 0; profile->regions.items[i].parent == STINTI_NO_REGION && point < view->points;
             point++)
            top_rows[point] += view->sums[i][point];
    }
    bool is_heap = !strcmp(label, "heap_live");
    bool is_resident =
        !strcmp(label, "page_rss") || !strcmp(label, "region_peak_rss") || !strcmp(label, "peak_rss");
    trend_series whole = is_heap ? view->heap_live : is_resident ? view->resident : (trend_series){0};
    if (!whole.count) whole = series_of(view, top_rows);
    trend found = find_trend(&whole),
          heap = view->heap_live.count ? find_trend(&view->heap_live) : (trend){0};
    view->memory.process_rise = rise_of(&found);
    if (!is_heap && !(is_resident && rise_of(&heap) > rise_of(&found) / 2)) view->memory.sample = 0;
}

static bool add_at_point(const windows_view *view, double **sums, size_t window, int64_t amount) {
    if (!*sums && !(*sums = STINTI_NEW(&view->report->scratch, double, view->points))) return false;
    (*sums)[point_of(view, window)] += (double)amount;
    return true;
}

/* Gives whether any region has entries of the component. */
static bool gather_regions(windows_view *view, uint32_t component) {
    const stinti_profile *profile = view->report->profile;
    stinti_arena *scratch = &view->report->scratch;
    view->component = component;
    view->sums = NULL;
    for (size_t i = 0; i < view->stepped; i++) {
        for (size_t e = 0; e < profile->windows.items[i].entries.count; e++) {
            const stinti_window_entry *entry = &profile->windows.items[i].entries.items[e];
            if (entry->component != component) continue;
            if (!view->sums && !(view->sums = STINTI_NEW(scratch, double *, 2 * profile->regions.count)))
                return false;
            view->retained = view->sums + profile->regions.count;
            if (!add_at_point(view, &view->sums[entry->region], i, amount_in_window(profile, entry)) ||
                (is_memory(column_of(view)) &&
                 !add_at_point(view, &view->retained[entry->region], i, retained_in_window(entry))))
                return false;
        }
    }
    if (!view->sums || !(view->listed = STINTI_NEW(scratch, bool, profile->regions.count))) return false;
    for (size_t i = profile->regions.count; i-- > 0;) {
        uint32_t parent = profile->regions.items[i].parent;
        if (view->sums[i]) view->listed[i] = true;
        if (view->listed[i] && parent != STINTI_NO_REGION) view->listed[parent] = true;
    }
    view->least_change =
        component == view->report->wall ? least_share * find_trend(&view->step_time).early : 0;
    if (is_memory(column_of(view))) gather_retention(view);
    return true;
}

static unsigned marks_of(const windows_view *view, uint32_t region) {
    const stinti_profile *profile = view->report->profile;
    const stinti_region *row = &profile->regions.items[region];
    if (shows_retained(profile, view->component)) return profile->heap.sample > 1 ? STINTI_ESTIMATE : 0;
    return stinti_marks_of(view->report, row, stinti_find_metric(row, view->component)) & STINTI_SUM_FLAGS;
}

static void judge_row(const windows_view *view, trend_row *row, const trend_series *series) {
    stinti_buffer verdict = stinti_buffer_on(row->verdict, sizeof row->verdict, NULL, NULL);
    row->is_level = series->is_level;
    row->found = find_trend(series);
    if (!series->is_level && row->found.direction * rise_of(&row->found) < view->least_change)
        row->found.direction = 0;
    if (row->region != STINTI_NO_REGION && is_memory(column_of(view))) {
        trend_series retained = series_of(view, view->retained[row->region]);
        judge_retention(&verdict, &view->memory, &row->found, &retained, row->marks);
    } else {
        put_trend_verdict(&verdict, &row->found, series->is_level, row->unit);
    }
    stinti_buffer_text(&verdict);
}

static trend_row judge_region(const windows_view *view, uint32_t region, trend_series *series) {
    trend_row row = {.title = column_of(view)->label,
                     .region = region,
                     .component = view->component,
                     .unit = column_of(view)->unit,
                     .marks = marks_of(view, region)};
    *series = series_of(view, view->sums[region]);
    judge_row(view, &row, series);
    return row;
}

/* The series is empty where some window lacks the level. */
static trend_row judge_process(const windows_view *view, process_row which, trend_series *series) {
    trend_row row = {.title = process_titles[which],
                     .region = STINTI_NO_REGION,
                     .process_row = which,
                     .unit = which == STEP_TIME ? STINT_NANOSECONDS : STINT_BYTES};
    *series = which == STEP_TIME       ? view->step_time
              : which == STEP_RESIDENT ? view->resident
                                       : view->heap_live;
    if (series->count) judge_row(view, &row, series);
    return row;
}

static void put_trend_row(const windows_view *view, stinti_table *table, size_t depth, const char *label,
                          const trend_row *row, const trend_series *series) {
    const trend *found = &row->found;
    stinti_table_row(table, depth, label, "",
                     found->direction > 0 ? STINTI_RED
                     : found->direction   ? STINTI_GREEN
                                          : STINTI_PLAIN);
    stinti_put_figure(view->report, stinti_table_cell(table, NULL, "early", STINTI_ESSENTIAL),
                      stinti_round(found->early), row->unit, row->marks, false);
    stinti_put_figure(view->report, stinti_table_cell(table, NULL, "late", STINTI_ESSENTIAL),
                      stinti_round(found->late), row->unit, row->marks, false);
    /* A table's cells are ASCII, so the picture follows the last of them. */
    stinti_table_end_cell(table);
    if (!table->out) return;
    stinti_table_space(table, 2);
    put_sparkline(table->out, series, found);
    stinti_put(table->out, *row->verdict ? "  " : "");
    stinti_put(table->out, row->verdict);
}

static void put_region_trends(stinti_table *table, void *context) {
    const windows_view *view = context;
    const stinti_profile *profile = view->report->profile;
    for (stinti_walk walk = {STINTI_NO_REGION, 0}; stinti_walk_on(profile, &view->outline, &walk);) {
        const char *label = profile->regions.items[walk.region].label;
        if (!view->outline.branches[walk.region].shown || !view->listed[walk.region]) continue;
        if (view->sums[walk.region]) {
            trend_series series;
            trend_row row = judge_region(view, walk.region, &series);
            put_trend_row(view, table, walk.level - 1, label, &row, &series);
        } else {
            stinti_table_row(table, walk.level - 1, label, "", STINTI_PLAIN);
        }
    }
}

static void put_process_trends(stinti_table *table, void *context) {
    for (process_row i = 0; i < PROCESS_ROWS; i++) {
        trend_series series;
        trend_row row = judge_process(context, i, &series);
        if (series.count) put_trend_row(context, table, 0, row.title, &row, &series);
    }
}

static void put_trends(windows_view *view, const char *title, void (*put_rows)(stinti_table *, void *)) {
    const stinti_text_options *options = &view->report->options;
    size_t beside = view->points + VERDICT_WIDTH + 4;
    stinti_put_char(view->report->out, '\n');
    stinti_put_table(view->report->out, title,
                     options->page_width > 2 * beside ? options->page_width - beside : beside,
                     options->colour, put_rows, view);
}

static void put_component_trends(windows_view *view) {
    char bytes[128];
    stinti_buffer title = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put(&title, column_of(view)->label);
    stinti_put(&title, shows_retained(view->report->profile, view->component) ? " retained"
                       : column_of(view)->kind == STINT_GAUGE                 ? " added so far"
                                                                              : " for a step");
    put_trends(view, stinti_buffer_text(&title), put_region_trends);
    for (uint32_t i = 0; i < view->report->profile->regions.count; i++) {
        trend_series series;
        if (!view->sums[i]) continue;
        trend_row row = judge_region(view, i, &series);
        if (row.found.direction || !*row.verdict) continue;
        put_doubt_about_retention(view->report);
        break;
    }
}

/* The regions that get a column in the table of steps: the heaviest of those that the user asked for. */
static void choose_columns(windows_view *view) {
    const stinti_profile *profile = view->report->profile;
    ranking top = {0};
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        if (!view->sums[i] || !view->outline.branches[i].shown) continue;
        if (!stinti_is_wanted(view->report, profile->regions.items[i].label, 0, 0)) continue;
        double weight = 0;
        for (size_t point = 0; point < view->points; point++) weight += __builtin_fabs(view->sums[i][point]);
        offer_to_ranking(&top, i, stinti_round(weight));
    }
    for (; view->column_count < top.count && view->column_count < STEP_COLUMNS; view->column_count++)
        view->columns[view->column_count] = (uint32_t)top.items[view->column_count];
}

/* Columns with the same label are told apart by their parents'. */
static void name_columns(windows_view *view) {
    const stinti_region *regions = view->report->profile->regions.items;
    for (size_t i = 0; i < view->column_count; i++) {
        const stinti_region *region = &regions[view->columns[i]];
        stinti_buffer title = stinti_buffer_on(view->titles[i], sizeof view->titles[i], NULL, NULL);
        size_t alike = 0;
        for (size_t k = 0; k < view->column_count; k++)
            alike += !strcmp(regions[view->columns[k]].label, region->label);
        if (alike > 1 && region->parent != STINTI_NO_REGION) {
            stinti_put_label_within(&title, regions[region->parent].label, TITLE_WIDTH);
            stinti_put_char(&title, '/');
        }
        stinti_put_label_within(&title, region->label, TITLE_WIDTH);
    }
}

static void put_step_cells(const windows_view *view, stinti_table *table, const stinti_window *window) {
    static const stinti_need needs[STEP_COLUMNS] = {STINTI_ESSENTIAL, STINTI_IMPORTANT, STINTI_USEFUL,
                                                    STINTI_USEFUL, STINTI_EXTRA};
    stinti_report *report = view->report;
    stinti_put_figure(report, stinti_table_cell(table, NULL, "time", STINTI_ESSENTIAL),
                      process_figure(window, STEP_TIME), STINT_NANOSECONDS, 0, false);
    stinti_put_figure(report, stinti_table_cell(table, NULL, "resident", STINTI_ESSENTIAL),
                      process_figure(window, STEP_RESIDENT), STINT_BYTES, 0, false);
    stinti_put_figure(report, stinti_table_cell(table, NULL, "live heap", STINTI_ESSENTIAL),
                      process_figure(window, STEP_HEAP_LIVE), STINT_BYTES, 0, false);
    for (size_t i = 0; i < view->column_count; i++) {
        uint32_t region = view->columns[i];
        double sum = 0;
        for (size_t e = 0; e < window->entries.count; e++) {
            const stinti_window_entry *entry = &window->entries.items[e];
            if (entry->region == region && entry->component == view->component)
                sum += (double)amount_in_window(report->profile, entry);
        }
        stinti_put_figure(report, stinti_table_cell(table, column_of(view)->label, view->titles[i], needs[i]),
                          mean_of_steps(window, sum), column_of(view)->unit, marks_of(view, region),
                          column_of(view)->kind == STINT_GAUGE);
    }
}

void put_step_range(stinti_buffer *out, const stinti_window *window) {
    stinti_put_phrase(out,
                      window->steps > 1 ? "$n-$n"
                      : window->steps   ? "$n"
                                        : "(rest)",
                      (int64_t)window->first_step, (int64_t)(window->first_step + window->steps - 1));
}

static void put_steps(stinti_table *table, void *context) {
    const windows_view *view = context;
    const stinti_profile *profile = view->report->profile;
    for (size_t i = 0; i < profile->windows.count; i++) {
        const stinti_window *window = &profile->windows.items[i];
        char bytes[48];
        stinti_buffer label = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
        put_step_range(&label, window);
        stinti_table_row(table, 0, stinti_buffer_text(&label), "",
                         window->steps ? STINTI_PLAIN : STINTI_FAINT);
        put_step_cells(view, table, window);
    }
}

static bool grows(const trend_series *series) { return series->count && find_trend(series).direction > 0; }

/* One region may allocate what another frees, so bytes are a leak only if the process grows too. */
static bool may_leak(windows_view *view, uint32_t component) {
    const stinti_profile *profile = view->report->profile;
    const stinti_column *column = &profile->components.items[component];
    if (column->kind != STINT_GAUGE) return false;
    if (column->unit == STINT_BYTES && !grows(&view->resident) && !grows(&view->heap_live)) return false;
    if (!gather_regions(view, component)) return false;
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        if (!view->sums[i] || !view->outline.branches[i].shown) continue;
        trend_series series;
        if (judge_region(view, i, &series).found.direction > 0 || grows(&series)) return true;
    }
    return false;
}

/* Gives false without windows, or without memory. */
static bool begin_view(windows_view *view) {
    view->stepped = count_stepped_windows(view->report->profile);
    if (!view->stepped) return false;
    view->points = view->stepped < TREND_POINTS ? view->stepped : TREND_POINTS;
    view->outline = stinti_make_outline(view->report);
    gather_process(view);
    return view->outline.branches;
}

void visit_trends(stinti_report *report, void (*visit)(const trend_row *, void *), void *context) {
    const stinti_profile *profile = report->profile;
    windows_view view = {.report = report};
    trend_series series;
    if (!begin_view(&view)) return;
    for (process_row i = 0; i < PROCESS_ROWS; i++) {
        trend_row row = judge_process(&view, i, &series);
        if (series.count) visit(&row, context);
    }
    for (uint32_t i = 0; i < profile->components.count; i++) {
        bool is_asked_for = i != report->weight && !may_leak(&view, i);
        if (!gather_regions(&view, i)) continue;
        for (uint32_t region = 0; region < profile->regions.count; region++) {
            if (!view.sums[region]) continue;
            trend_row row = judge_region(&view, region, &series);
            row.is_asked_for = is_asked_for;
            visit(&row, context);
        }
    }
}

/* An older release merged windows without keeping the highest run's part. */
static bool keeps_highest(const stinti_profile *profile) {
    const stinti_window *first = profile->windows.items;
    bool keeps = first->others_resident || first->others_heap_live;
    for (size_t i = 0; i < first->entries.count; i++) keeps = keeps || first->entries.items[i].others;
    return keeps;
}

void put_windows(stinti_report *report, bool chosen) {
    const stinti_profile *profile = report->profile;
    windows_view view = {.report = report};
    if (!count_stepped_windows(profile)) {
        stinti_put(report->out, "The profile has no windows");
        stinti_put(report->out, why_windows_were_dropped(profile)
                                    ? ".\n"
                                    : ": call stint_mark() at the end of each step.\n");
        return;
    }
    if (!begin_view(&view)) return;
    bool has_regions = gather_regions(&view, report->weight);
    if (has_regions) choose_columns(&view);
    name_columns(&view);

    stinti_report_table(report, "step", put_steps, &view);
    if (profile->windows.items[0].steps > 1 || profile->windows.items[view.stepped - 1].steps > 1)
        stinti_put(report->out,
                   "A row of several steps has the mean of one step, and the memory after the last.\n");
    if (profile->run.processes > 1)
        stinti_put(report->out,
                   keeps_highest(profile)
                       ? "Each figure of a step is the highest of any one run.\n"
                       : "A step's time spans the runs, and its other figures are added over them.\n");
    put_window_values(report);
    put_trends(&view, "whole process", put_process_trends);
    if (has_regions)
        put_component_trends(&view);
    else if (chosen)
        stinti_put(report->out, "\nNo window has a region's figures for that component.\n");
    for (uint32_t i = 0; !chosen && i < profile->components.count; i++)
        if (i != report->weight && may_leak(&view, i)) put_component_trends(&view);
    stinti_put_folding(report, view.outline.shown, view.outline.wanted, profile->regions.count);
    stinti_put(
        report->out,
        "\nearly       the median of the first steps, and late of the last; the bars run from first to last\n"
        "time        of a step, without what stint_mark itself took\n");
}
