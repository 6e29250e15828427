/* The windows view: figures for each time step, and then the trend of each region and of memory. */
#include "windows.h"

#include "../common/ranking.h"
#include "views.h"

#include <stint/profile/merge.h>

enum { STEP_COLUMNS = 5, TITLE_WIDTH = 16, VERDICT_WIDTH = 22 };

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
    double **sums; /* for each region with entries, its sum at each point */
    bool *listed;  /* it or a descendant has entries */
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
            if (!view->sums && !(view->sums = STINTI_NEW(scratch, double *, profile->regions.count)))
                return false;
            double **sums = &view->sums[entry->region];
            if (!*sums && !(*sums = STINTI_NEW(scratch, double, view->points))) return false;
            (*sums)[point_of(view, i)] += (double)stinti_highest_part(entry->sum, entry->others);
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
    return true;
}

/* A counter's cost for each step, or all that a gauge has changed by so far. */
static trend_series series_of(const windows_view *view, uint32_t region) {
    trend_series series = view->step_time;
    series.is_level = column_of(view)->kind == STINT_GAUGE;
    double so_far = 0;
    for (size_t point = 0; point < view->points; point++) {
        so_far += view->sums[region][point];
        series.values[point] = series.is_level ? so_far : view->sums[region][point] / view->steps[point];
    }
    return series;
}

static trend trend_of(const windows_view *view, const trend_series *series) {
    trend found = find_trend(series);
    if (!series->is_level && found.direction * (found.late - found.early) < view->least_change)
        found.direction = 0;
    return found;
}

static void put_verdict(stinti_buffer *out, const trend_series *series, const trend *found, stint_unit unit) {
    bool rose = found->direction > 0;
    if (series->is_level) {
        double amount = found->direction * (found->steady ? found->slope : found->late - found->early);
        stinti_put(out, found->steady ? rose ? "grows " : "falls " : rose ? "grew by " : "fell by ");
        if (amount < 10 && found->steady)
            stinti_put_fixed(out, amount, 2, 0), stinti_put(out, unit == STINT_BYTES    ? " B"
                                                                 : unit == STINT_EVENTS ? ""
                                                                                        : " ns");
        else
            stinti_put_amount(out, stinti_round(amount), unit);
        stinti_put(out, found->steady ? " a step" : "");
    } else if (found->early <= 0 || found->late <= 0) {
        stinti_put(out, rose ? "began" : "ceased");
    } else {
        static const char *const words[2][2] = {{"x less", "x more"}, {"x faster", "x slower"}};
        stinti_put_fixed(out, rose ? found->late / found->early : found->early / found->late, 1, 0);
        stinti_put(out, words[unit == STINT_NANOSECONDS][rose]);
    }
}

static void put_trend_row(const windows_view *view, stinti_table *table, size_t depth, const char *label,
                          const trend_series *series, stint_unit unit, unsigned marks) {
    if (!series->count) return;
    trend found = trend_of(view, series);
    stinti_table_row(table, depth, label, "",
                     found.direction > 0 ? STINTI_RED
                     : found.direction   ? STINTI_GREEN
                                         : STINTI_PLAIN);
    stinti_put_figure(view->report, stinti_table_cell(table, NULL, "early", STINTI_ESSENTIAL),
                      stinti_round(found.early), unit, marks, false);
    stinti_put_figure(view->report, stinti_table_cell(table, NULL, "late", STINTI_ESSENTIAL),
                      stinti_round(found.late), unit, marks, false);
    /* A table's cells are ASCII, so the picture follows the last of them. */
    stinti_table_end_cell(table);
    if (!table->out) return;
    stinti_table_space(table, 2);
    put_sparkline(table->out, series, &found);
    if (!found.direction) return;
    stinti_put(table->out, "  ");
    put_verdict(table->out, series, &found, unit);
}

static unsigned marks_of(const windows_view *view, uint32_t region) {
    const stinti_region *row = &view->report->profile->regions.items[region];
    return stinti_marks_of(view->report, row, stinti_find_metric(row, view->component)) & STINTI_SUM_FLAGS;
}

static void put_region_trends(stinti_table *table, void *context) {
    const windows_view *view = context;
    const stinti_profile *profile = view->report->profile;
    for (stinti_walk walk = {STINTI_NO_REGION, 0}; stinti_walk_on(profile, &view->outline, &walk);) {
        const char *label = profile->regions.items[walk.region].label;
        if (!view->outline.branches[walk.region].shown || !view->listed[walk.region]) continue;
        if (view->sums[walk.region]) {
            trend_series series = series_of(view, walk.region);
            put_trend_row(view, table, walk.level - 1, label, &series, column_of(view)->unit,
                          marks_of(view, walk.region));
        } else {
            stinti_table_row(table, walk.level - 1, label, "", STINTI_PLAIN);
        }
    }
}

static void put_process_trends(stinti_table *table, void *context) {
    const windows_view *view = context;
    put_trend_row(view, table, 0, process_titles[STEP_TIME], &view->step_time, STINT_NANOSECONDS, 0);
    put_trend_row(view, table, 0, process_titles[STEP_RESIDENT], &view->resident, STINT_BYTES, 0);
    put_trend_row(view, table, 0, process_titles[STEP_HEAP_LIVE], &view->heap_live, STINT_BYTES, 0);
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
    stinti_put(&title, column_of(view)->kind == STINT_GAUGE ? " added so far" : " for a step");
    put_trends(view, stinti_buffer_text(&title), put_region_trends);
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
                sum += (double)stinti_highest_part(entry->sum, entry->others);
        }
        stinti_put_figure(report, stinti_table_cell(table, column_of(view)->label, view->titles[i], needs[i]),
                          mean_of_steps(window, sum), column_of(view)->unit, marks_of(view, region),
                          column_of(view)->kind == STINT_GAUGE);
    }
}

static void put_steps(stinti_table *table, void *context) {
    const windows_view *view = context;
    const stinti_profile *profile = view->report->profile;
    for (size_t i = 0; i < profile->windows.count; i++) {
        const stinti_window *window = &profile->windows.items[i];
        char bytes[48];
        stinti_buffer label = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
        stinti_put_phrase(&label,
                          window->steps > 1 ? "$n-$n"
                          : window->steps   ? "$n"
                                            : "(rest)",
                          (int64_t)window->first_step, (int64_t)(window->first_step + window->steps - 1));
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
        trend_series series = series_of(view, i);
        if (grows(&series)) return true;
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

static trend_row *judge_row(const windows_view *view, trend_row *row, const trend_series *series) {
    stinti_buffer verdict = stinti_buffer_on(row->verdict, sizeof row->verdict, NULL, NULL);
    row->is_level = series->is_level;
    row->found = trend_of(view, series);
    if (row->found.direction) put_verdict(&verdict, series, &row->found, row->unit);
    stinti_buffer_text(&verdict);
    return row;
}

void visit_trends(stinti_report *report, void (*visit)(const trend_row *, void *), void *context) {
    const stinti_profile *profile = report->profile;
    windows_view view = {.report = report};
    if (!begin_view(&view)) return;
    const trend_series *const of_process[] = {&view.step_time, &view.resident, &view.heap_live};
    for (process_row i = 0; i < PROCESS_ROWS; i++) {
        trend_row row = {.title = process_titles[i],
                         .region = STINTI_NO_REGION,
                         .process_row = i,
                         .unit = i == STEP_TIME ? STINT_NANOSECONDS : STINT_BYTES};
        if (of_process[i]->count) visit(judge_row(&view, &row, of_process[i]), context);
    }
    for (uint32_t i = 0; i < profile->components.count; i++) {
        const stinti_column *column = &profile->components.items[i];
        trend_row row = {.title = column->label,
                         .component = i,
                         .unit = column->unit,
                         .is_asked_for = i != report->weight && !may_leak(&view, i)};
        if (!gather_regions(&view, i)) continue;
        for (row.region = 0; row.region < profile->regions.count; row.region++) {
            if (!view.sums[row.region]) continue;
            trend_series series = series_of(&view, row.region);
            row.marks = marks_of(&view, row.region);
            visit(judge_row(&view, &row, &series), context);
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
