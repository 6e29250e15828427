/* The stacks for the page, top down and inverted. A figure has three digits, so few differ: each is written
 * once, as each name is, and the rows refer to them by number. */
#include "../common/pages.h"
#include "writer.h"

#include <stint/format/stacks.h>

typedef struct {
    const char *text, *share; /* the latter may be empty */
    int64_t amount;           /* of the first that read so */
} pooled_figure;

typedef struct {
    page_writer *page;
    STINTI_LIST(pooled_figure) figures;
    stinti_index index;
} figure_pool;

static stinti_key key_of_figure(const void *item) {
    const pooled_figure *figure = item;
    return (stinti_key){stinti_hash_text(0, figure->share, strlen(figure->share)), 0, figure->text};
}

/* Gives its number from 1, or 0 if it is unavailable. Without a `whole` it has no share. */
static int64_t pool_figure(figure_pool *pool, const char *sign, stinti_figure figure, stint_unit unit,
                           int64_t whole) {
    stinti_report *report = &pool->page->report;
    char text_bytes[48], share_bytes[48];
    stinti_buffer text = stinti_buffer_on(text_bytes, sizeof text_bytes, NULL, NULL),
                  share = stinti_buffer_on(share_bytes, sizeof share_bytes, NULL, NULL);
    if (figure.amount == STINT_UNAVAILABLE) return 0;
    stinti_put(&text, sign);
    stinti_put_figure(report, &text, figure.amount, unit, figure.marks, false);
    if (whole > 0) stinti_put_marked_percent(&share, figure.amount, figure.marks, whole);
    const pooled_figure wanted = {stinti_buffer_text(&text), stinti_buffer_text(&share), figure.amount};
    const uint32_t found = STINTI_FIND(&report->scratch, pool->index, pool->figures, key_of_figure, &wanted);
    if (found != STINTI_NO_INDEX) return found + 1;
    const pooled_figure copy = {stinti_copy_text(&report->scratch, wanted.text, text.size),
                                stinti_copy_text(&report->scratch, wanted.share, share.size), figure.amount};
    pooled_figure *added = copy.text && copy.share ? STINTI_APPEND(&report->scratch, pool->figures) : NULL;
    if (added) *added = copy;
    return (int64_t)pool->figures.count;
}

/* Most rows only pass their weight on to one callee, and repeat their caller's figures. */
static bool are_alike(const row_weight *a, const row_weight *b) {
    return a->is_present == b->is_present && a->sum == b->sum && a->self == b->self && a->error == b->error;
}

static void write_cells(figure_pool *pool, const char *key, const stinti_profile *tree, row_weights weights) {
    const stinti_column *column = &tree->components.items[0];
    const stinti_region *top = tree->regions.items; /* all rows have the same marks */
    const unsigned marks = stinti_figure_of(tree, top, top->metrics, STINTI_FIGURE_SUM).marks;
    stinti_json *json = &pool->page->json;
    json->wrap = true;
    stinti_json_open(json, key, '[');
    for (size_t i = 0; i < weights.count; i++) {
        const row_weight *row = &weights.items[i];
        stinti_put(json->out, i ? "," : "");
        if (!row->is_present || (i && are_alike(row, row - 1))) {
            stinti_put_char(json->out, row->is_present ? '1' : '0');
            continue;
        }
        const int64_t sum = pool_figure(pool, "", (stinti_figure){row->sum, marks}, column->unit,
                                        column->total),
                      self = pool_figure(pool, "", (stinti_figure){row->self, marks}, column->unit, 0);
        stinti_put_phrase(json->out, "[$n,$n", sum, self);
        if (row->error)
            stinti_put_phrase(json->out, ",$n",
                              pool_figure(pool, "\u00b1", (stinti_figure){row->error, 0}, column->unit, 0),
                              0);
        stinti_put_char(json->out, ']');
    }
    stinti_json_close(json, ']');
}

static void write_weight(figure_pool *pool, const stack_weight *weight, bool leads) {
    page_writer *page = pool->page;
    stinti_arena scratch = stinti_arena_on(&system_pages);
    stinti_profile tree;
    if (stacks_as_regions(page->report.profile, weight, false, &tree) == STINTI_NO_COMPONENT) {
        scratch.exhausted = true;
    } else {
        stinti_json_open(&page->json, NULL, '{');
        write_label(page, "name", weight->name);
        write_label(page, "description", weight->description);
        write_flag(page, "isBytes", weight->unit == STINT_BYTES);
        write_flag(page, "leads", leads);
        stinti_json_figure(&page->json, "whole", tree.components.items[0].total);
        write_cells(pool, "topDown", &tree, add_rows_top_down(&page->top_down, &tree, &scratch));
        write_cells(pool, "inverted", &tree, add_rows_inverted(&page->inverted, &tree, &scratch));
        stinti_json_close(&page->json, '}');
    }
    page->report.scratch.exhausted |= scratch.exhausted;
    stinti_profile_release(&tree);
    stinti_arena_release(&scratch);
}

static void write_rows(page_writer *page, const char *key, const row_set *set, row_set *names) {
    page->json.wrap = true;
    stinti_json_open(&page->json, key, '[');
    for (size_t i = 0; i < set->rows.count; i++) {
        const shared_row *row = &set->rows.items[i];
        stinti_put_phrase(page->json.out, i ? ",$n,$n" : "$n,$n",
                          row->parent == STINTI_NO_INDEX ? 0 : (int64_t)(i - row->parent),
                          add_row(names, (shared_row){STINTI_NO_INDEX, row->kind, row->name}));
    }
    stinti_json_close(&page->json, ']');
}

static void write_names(page_writer *page, const row_set *names) {
    stinti_json_open(&page->json, "names", '[');
    for (size_t i = 0; i < names->rows.count; i++) {
        const shared_row *row = &names->rows.items[i];
        stinti_json_open(&page->json, NULL, '{');
        if (write_name(page, "name", row->name)) write_label(page, "fullName", row->name);
        write_flag(page, "isRegion", row->kind == ROW_REGION);
        stinti_json_close(&page->json, '}');
    }
    stinti_json_close(&page->json, ']');
}

static void write_figures(const figure_pool *pool) {
    page_writer *page = pool->page;
    stinti_json_open(&page->json, "figures", '[');
    for (size_t i = 0; i < pool->figures.count; i++) {
        const pooled_figure *figure = &pool->figures.items[i];
        stinti_json_open(&page->json, NULL, '[');
        stinti_json_figure(&page->json, NULL, figure->amount);
        write_phrase(page, NULL, figure->text, 0, 0);
        if (*figure->share) write_phrase(page, NULL, figure->share, 0, 0);
        stinti_json_close(&page->json, ']');
    }
    stinti_json_close(&page->json, ']');
}

bool do_stacks_lead(const stinti_profile *profile) {
    const stinti_stacks *stacks = stinti_find_stacks(profile);
    for (size_t i = 0; i < profile->regions.count; i++)
        if (profile->regions.items[i].parent != STINTI_NO_REGION || (i && !profile->run.by_pid)) return false;
    return stacks && (stacks->frames.count || !profile->regions.count);
}

void write_stack_trees(page_writer *page, const stack_weight *first) {
    const stinti_profile *profile = page->report.profile;
    const stinti_stacks *stacks = stinti_find_stacks(profile);
    figure_pool pool = {.page = page};
    row_set names = {.arena = &page->report.scratch};
    if (!stacks || !next_weight(stacks, NULL)) return;
    if (!first && !page->report.options.sort && do_stacks_lead(profile)) first = next_weight(stacks, NULL);
    stinti_json_open(&page->json, "stacks", '{');
    stinti_json_open(&page->json, "weights", '[');
    for (const stack_weight *weight = NULL; (weight = next_weight(stacks, weight));)
        write_weight(&pool, weight, weight == first);
    stinti_json_close(&page->json, ']');
    write_rows(page, "topDown", &page->top_down, &names);
    write_rows(page, "inverted", &page->inverted, &names);
    write_names(page, &names);
    write_figures(&pool);
    stinti_json_close(&page->json, '}');
}
