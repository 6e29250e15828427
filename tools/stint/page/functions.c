/* The overview's rankings of functions: the tops of the `stacks` and `heap` views. */
#include "writer.h"

#include <stint/format/stacks.h>

#include <ctype.h>

enum { CONTEXT_WIDTH = 60 };

static void write_target(page_writer *page, const char *weight, uint32_t row, bool is_inverted) {
    if (row == STINTI_NO_INDEX) return;
    write_label(page, "weight", weight);
    stinti_json_figure(&page->json, "row", row);
    write_flag(page, "isInverted", is_inverted);
}

static void write_hot_function(page_writer *page, const stinti_hottest *view,
                               const stinti_hot_function *row) {
    const char *name = stinti_name_of_frame(row->frame);
    stinti_json_open(&page->json, NULL, '{');
    write_name(page, "name", name);
    write_flag(page, "isFunction", true);
    const bool names_region = row->region != STINTI_NO_REGION && page->report.profile->regions.count > 1;
    if (row->caller || names_region) {
        stinti_put(open_string(page, "context"), row->caller ? " < " : "");
        if (row->caller) stinti_put_label(&page->text, shown_name(page, stinti_name_of_frame(row->caller)));
        stinti_put(&page->text, names_region ? " in " : "");
        if (names_region)
            stinti_put_region_tail(&page->text, page->report.profile, row->region, CONTEXT_WIDTH);
        close_string(page);
    }
    write_figure(page, "figure", (stinti_figure){row->self, STINTI_ESTIMATE}, STINT_NANOSECONDS, false);
    stinti_put(open_string(page, "share"), stinti_mark_sign(STINTI_ESTIMATE));
    stinti_put_share(&page->text, row->self, view->cpu);
    close_string(page);
    if (stinti_has_too_few_samples(row)) {
        write_phrase(page, "precision", "$n sample$s", row->samples, 0);
        write_label(page, "verdict", "too few");
    }
    write_target(page, cpu_weight()->name,
                 find_row(&page->inverted, (shared_row){STINTI_NO_INDEX, ROW_FUNCTION, name}), true);
    stinti_json_close(&page->json, '}');
}

void rank_hottest(page_writer *page) {
    const stinti_stacks *stacks = stinti_find_stacks(page->report.profile);
    stinti_hottest view = {.report = &page->report, .names_callers = true};
    if (!stacks || !(stacks->has_cpu || stacks->cpu_remark) || !stinti_find_hottest(&view, stacks)) return;
    stinti_json_open(&page->json, NULL, '{');
    stinti_json_text(&page->json, "title", "Hottest functions, by their own CPU time");
    stinti_json_open(&page->json, "culprits", '[');
    for (size_t i = 0; view.samples && i < view.shown && i < CULPRITS; i++)
        write_hot_function(page, &view, &view.functions.items[i]);
    stinti_json_close(&page->json, ']');
    open_string(page, "note");
    stinti_put_sample_remarks(&view, stacks);
    close_string(page);
    stinti_json_close(&page->json, '}');
}

/* The text's label, parted after the function's name. */
static void write_owner_label(page_writer *page, const stinti_owners_view *view,
                              const stinti_owner_row *row) {
    char bytes[8 * STINTI_OWNER_WIDTH];
    stinti_buffer buffer = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put_owner_label(view, &buffer, row);
    const char *label = stinti_buffer_text(&buffer);
    const size_t length = strlen(row->name);
    const bool is_parted = length && !strncmp(label, row->name, length);
    stinti_put(open_string(page, "name"), is_parted ? row->name : label);
    close_string(page);
    stinti_put(open_string(page, "context"), is_parted ? label + length : "");
    close_string(page);
    write_flag(page, "isFunction", length);
}

static void write_owner(page_writer *page, const stinti_owners_view *view, const stinti_owner_row *row,
                        const stack_weight *weight) {
    const int64_t amount = row->values[view->weight], variance = stinti_variance_of_owner(view, row->values);
    stinti_json_open(&page->json, NULL, '{');
    write_owner_label(page, view, row);
    write_figure(page, "figure", (stinti_figure){amount, stinti_marks_of_owner(view, row->values)},
                 STINT_BYTES, false);
    if (variance > 0) {
        stinti_put(open_string(page, "precision"), "\u00b1");
        stinti_put_error_share(&page->text, amount, variance);
        close_string(page);
    }
    if (view->weight == STINTI_STACK_RETAINED)
        write_label(page, "verdict", stinti_name_of_growth(row->growth.kind));
    else
        write_share(page, "share", (stinti_figure){amount, 0}, view->total[view->weight]);
    write_flag(page, "isWarning", row->growth.kind == STINTI_GROWING);
    write_target(page, weight->name, find_row_of_node(&page->top_down, page->report.profile, row->node),
                 false);
    stinti_json_close(&page->json, '}');
}

static void write_owners(page_writer *page, const stinti_owners_view *view, const stack_weight *weight) {
    const char *title = stinti_title_of_owners(page->report.profile, view->weight);
    stinti_json_open(&page->json, NULL, '{');
    stinti_put_char(open_string(page, "title"), (char)toupper(*title));
    stinti_put(&page->text, title + 1);
    stinti_put(&page->text, view->total[view->weight] > 0 ? ": " : stinti_word_for_no_owner(view));
    if (view->total[view->weight] > 0)
        add_figure(page,
                   (stinti_figure){stinti_total_of_owners(view), stinti_marks_of_owner(view, view->total)},
                   STINT_BYTES, false);
    if (page->report.profile->run.processes > 1) stinti_put(&page->text, ", added over runs");
    close_string(page);
    stinti_json_open(&page->json, "culprits", '[');
    for (size_t i = 1; i <= view->shown && i <= CULPRITS; i++)
        write_owner(page, view, &view->rows.items[view->ranked[view->shown - i].index], weight);
    stinti_json_close(&page->json, ']');
    stinti_json_close(&page->json, '}');
}

void rank_owners(page_writer *page) {
    const stinti_profile *profile = page->report.profile;
    const stinti_stacks *stacks = stinti_find_stacks(profile);
    /* The first stands under the peak of resident memory, of which the heap may be a small part. */
    const bool is_heap_minor = profile->heap.peak_live < profile->memory.peak / 2;
    const stinti_stack_value order[] = {is_heap_minor ? STINTI_STACK_RESIDENT : STINTI_STACK_PEAK,
                                        is_heap_minor ? STINTI_STACK_PEAK : STINTI_STACK_RESIDENT,
                                        STINTI_STACK_RETAINED};
    stinti_report narrow = page->report; /* so that a label gives up its callers before its region */
    narrow.options.page_width = STINTI_PAGE_WIDTH;
    for (size_t i = 0; stacks && i < STINTI_COUNT_OF(order); i++) {
        const stack_weight *weight = next_weight(stacks, NULL);
        while (weight && weight->value != order[i]) weight = next_weight(stacks, weight);
        stinti_arena arena = stinti_arena_on(page->report.scratch.pages);
        stinti_owners_view view = {0};
        if (weight && stinti_find_owners(&view, &narrow, stacks, order[i], &arena))
            write_owners(page, &view, weight);
        page->report.scratch.exhausted |= arena.exhausted;
        stinti_arena_release(&arena);
    }
}
