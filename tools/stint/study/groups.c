/* Sorts the runs into groups, finds the axes along which those lie, and takes each region's medians. */
#include "../common/pages.h"
#include "table.h"

#include <stdlib.h>

/* Keeps every ratio of two positions along an axis finite. */
static const double least_position = 1e-100;

/* A group as one of a line. */
typedef struct {
    group *group;
    int ignored_key;
} member;

static int compare_keys(const tag_value *a, const tag_value *b, int ignored_key) {
    int order = 0;
    for (int i = 0; !order && a[i].text; i++)
        if (i != ignored_key) order = compare_values(&a[i], &b[i]);
    return order;
}

static int by_keys(const void *left, const void *right) {
    const run_record *a = left, *b = right;
    int order = compare_keys(a->values, b->values, NO_KEY);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static int by_line(const void *left, const void *right) {
    const member *a = left, *b = right;
    return compare_keys(a->group->runs->values, b->group->runs->values, a->ignored_key);
}

/* Numbers the lines along this key. Gives false if it is not always a positive number, or never the only
 * thing that differs. */
static bool draw_lines(study *work, int key, axis along, member *members) {
    size_t count = work->groups.count;
    for (size_t i = 0; i < count; i++) {
        members[i] = (member){&work->groups.items[i], key};
        const tag_value *value = &members[i].group->runs->values[key];
        if (!value->numeric || value->number < least_position) return false;
    }
    qsort(members, count, sizeof *members, by_line);
    uint32_t line = 0;
    for (size_t i = 0; i < count; i++) {
        line += i && by_line(&members[i - 1], &members[i]);
        members[i].group->line[along] = line;
    }
    return line + 1 < count;
}

/* Of several keys that could be an axis, the last is. */
static void find_axes(study *work, stinti_arena *scratch) {
    member *members = STINTI_NEW(scratch, member, work->groups.count);
    for (axis along = 0; along < AXES; along++) work->key_along[along] = NO_KEY;
    for (int key = (int)work->key_count; members && key-- > 0;) {
        axis along = counts_workers(work->keys[key]) ? ALONG_WORKERS : ALONG_SIZE;
        if (along == ALONG_SIZE && !may_be_a_size(work->keys[key])) continue;
        if (!has_axis(work, along) && draw_lines(work, key, along, members)) work->key_along[along] = key;
    }
    if (!has_axis(work, ALONG_WORKERS) && !has_axis(work, ALONG_SIZE)) work->key_along[IN_ORDER] = 0;
}

/* Where one region's figures go while a group is summed up. All zeroes between groups. */
typedef struct {
    double *values;
    uint32_t runs, filled, marks;
} bin;

static void add_cells(study *work, int which, const group *from, bin *bins) {
    stinti_arena scratch = stinti_arena_on(&system_pages);
    table *into = &work->tables[which];
    size_t first = into->cells.count;
    for (const run_record *run = from->runs; run < from->runs + from->count; run++) {
        for (size_t i = 0; i < run->figures[which].count; i++) {
            uint32_t region = run->figures[which].regions[i];
            cell *added = bins[region].runs++ ? NULL : STINTI_APPEND(&work->set.tree.arena, into->cells);
            if (added) *added = (cell){.group = from, .region = region};
        }
    }
    for (const run_record *run = from->runs; run < from->runs + from->count; run++) {
        const run_figures *figures = &run->figures[which];
        for (size_t i = 0; i < figures->count; i++) {
            bin *region = &bins[figures->regions[i]];
            if (!region->values) region->values = STINTI_NEW(&scratch, double, region->runs);
            if (region->values) region->values[region->filled++] = figures->values[i];
            region->marks |= figures->marks[i];
        }
    }
    work->set.tree.arena.exhausted |= scratch.exhausted;
    for (size_t i = first; !scratch.exhausted && i < into->cells.count; i++) {
        cell *added = &into->cells.items[i];
        sample runs = sort_sample(bins[added->region].values, bins[added->region].runs);
        added->runs = (uint32_t)runs.count;
        added->marks = bins[added->region].marks & ~(uint32_t)ON_WORKERS;
        added->on_workers = bins[added->region].marks & ON_WORKERS;
        added->median = median_of(runs, !into->measure.is_value);
        added->interval = median_interval(runs);
        bins[added->region] = (bin){0};
    }
    stinti_arena_release(&scratch);
}

static int by_region_and_group(const void *left, const void *right) {
    const cell *a = left, *b = right;
    if (a->region != b->region) return a->region < b->region ? -1 : 1;
    return (a->group > b->group) - (a->group < b->group);
}

static int by_weight(const void *left, const void *right) {
    const row *a = left, *b = right;
    if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
    return (a->cells > b->cells) - (a->cells < b->cells);
}

static void add_rows(study *work, table *into) {
    if (!into->cells.count) return;
    qsort(into->cells.items, into->cells.count, sizeof(cell), by_region_and_group);
    row *last = NULL;
    for (cell *next = into->cells.items; next < into->cells.items + into->cells.count; next++) {
        if (!last || last->cells->region != next->region) {
            if (!(last = STINTI_APPEND(&work->set.tree.arena, into->rows))) return;
            last->cells = next;
        }
        last->count++;
        last->weight = fmax(last->weight, fabs(next->median));
    }
    qsort(into->rows.items, into->rows.count, sizeof(row), by_weight);
}

void group_runs(study *work) {
    stinti_arena *arena = &work->set.tree.arena;
    qsort(work->runs.items, work->runs.count, sizeof(run_record), by_keys);
    group *last = NULL;
    for (const run_record *run = work->runs.items; run < work->runs.items + work->runs.count; run++) {
        if (!last || compare_keys(last->runs->values, run->values, NO_KEY)) {
            if (!(last = STINTI_APPEND(arena, work->groups))) return;
            last->runs = run;
        }
        last->count++;
    }

    stinti_arena scratch = stinti_arena_on(&system_pages);
    find_axes(work, &scratch);
    bin *bins = STINTI_NEW(&scratch, bin, work->set.tree.regions.count);
    arena->exhausted |= scratch.exhausted;
    for (int which = MAIN_TABLE; which < (has_axis(work, ALONG_SIZE) ? TABLES : MAIN_TABLE + 1); which++) {
        for (size_t i = 0; bins && !arena->exhausted && i < work->groups.count; i++)
            add_cells(work, which, &work->groups.items[i], bins);
        add_rows(work, &work->tables[which]);
    }
    stinti_arena_release(&scratch);
}

static int by_line_and_group(const void *left, const void *right) {
    const point *a = left, *b = right;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

void list_points(const row *of, axis along, point *points) {
    for (size_t i = 0; i < of->count; i++)
        points[i] = (point){of->cells[i].group->line[along], &of->cells[i]};
    qsort(points, of->count, sizeof *points, by_line_and_group);
}

size_t count_line(const point *first, const point *end) {
    size_t count = 1;
    while (first + count < end && first[count].line == first->line) count++;
    return count;
}

const cell *find_cell(const table *in, uint32_t region, const group *of) {
    const cell wanted = {.group = of, .region = region};
    if (!in->cells.count) return NULL;
    return bsearch(&wanted, in->cells.items, in->cells.count, sizeof wanted, by_region_and_group);
}
