/* The sections of GPTLpr's file, with the headings and columns that scripts for GPTL look for. */
#ifndef STINTI_COMPAT_GPTL_SECTIONS_H
#define STINTI_COMPAT_GPTL_SECTIONS_H

#include "page.h"
#include "table.h"

typedef struct {
    stinti_gptl_row *row;
    size_t depth;
} stinti_gptl_line;

typedef struct {
    stinti_gptl_page *page;
    const stinti_gptl_table *table;
    const stinti_gptl_state *state;
    const stinti_gptl_row *whole; /* of which percentages are shown, or NULL */
    bool shows_overhead;
    double call_cost;                    /* of a start and a stop, in seconds */
    STINTI_LIST(stinti_gptl_line) lines; /* of one thread's tree */
} stinti_gptl_printer;

STINTI_LOCAL void stinti_gptl_put_headings(const stinti_gptl_printer *printer, size_t width) {
    stinti_gptl_page *page = printer->page;
    stinti_gptl_put_name(page, 0, "", width);
    stinti_gptl_print(page, "%9s%9s", "Called", "Recurse");
    if (printer->state->measures_cpu) stinti_gptl_print(page, "%8s%10s%9s", "usr", "sys", "usr+sys");
    if (!printer->state->lacks_wall) stinti_gptl_print(page, "%9s%9s%9s", "Wall", "max", "min");
    if (printer->whole) {
        stinti_put(&page->text, " %_of_");
        stinti_put_label_part(&page->text, printer->whole->name, 0, 4);
    }
    if (printer->shows_overhead) stinti_gptl_print(page, "%9s%9s", "selfOH", "parentOH");
    /* Wall once more, under its name in earlier GPTLs, which parsegptlout.pl still looks for by default. */
    if (!printer->state->lacks_wall) stinti_put(&page->text, " Wallclock");
    stinti_put_char(&page->text, '\n');
}

/* GPTL gives CPU times with two digits and an exponent. Here they have the precision of wall times. */
STINTI_NEVER_INLINE void stinti_gptl_put_time(stinti_gptl_page *page, double seconds) {
    if (seconds < 0)
        stinti_gptl_print(page, "%9s", "-");
    else
        stinti_gptl_print(page, seconds < 0.01 ? " %8.2e" : " %8.3f", seconds);
}

STINTI_NEVER_INLINE void stinti_gptl_put_figures(const stinti_gptl_printer *printer,
                                                 const stinti_gptl_figures *figures) {
    stinti_gptl_page *page = printer->page;
    const double *clocks = figures->clocks, overhead = (double)figures->count * printer->call_cost / 2;
    stinti_put_char(&page->text, ' ');
    stinti_gptl_put_count(page, figures->count);
    stinti_put(&page->text, figures->recursions ? " " : "     -   ");
    if (figures->recursions) stinti_gptl_put_count(page, figures->recursions);
    if (printer->state->measures_cpu) {
        stinti_gptl_put_time(page, clocks[1]);
        stinti_gptl_put_time(page, clocks[2]);
        stinti_gptl_put_time(page, clocks[1] < 0 || clocks[2] < 0 ? -1 : clocks[1] + clocks[2]);
    }
    if (!printer->state->lacks_wall) {
        stinti_gptl_put_time(page, clocks[0]);
        stinti_gptl_put_time(page, figures->longest);
        stinti_gptl_put_time(page, figures->shortest);
    }
    if (printer->whole && clocks[0] >= 0 && printer->whole->figures.clocks[0] > 0)
        stinti_gptl_print(page, " %8.2f", 100 * clocks[0] / printer->whole->figures.clocks[0]);
    else if (printer->whole)
        stinti_gptl_put_time(page, -1);
    if (printer->shows_overhead) stinti_gptl_print(page, " %8.3f %8.3f", overhead, overhead);
    if (!printer->state->lacks_wall) {
        stinti_put_char(&page->text, ' ');
        stinti_gptl_put_time(page, clocks[0]);
    }
    stinti_put_char(&page->text, '\n');
}

/* Whether GPTLprint_method shows the child under this parent. */
STINTI_LOCAL bool stinti_gptl_is_shown(const stinti_gptl_edge *edge, int method) {
    if (method == GPTLfull_tree) return true;
    if (method == GPTLfirst_parent) return edge == edge->child->parents;
    if (method == GPTLlast_parent) return !edge->next_parent;
    const stinti_gptl_edge *most = edge->child->parents;
    for (const stinti_gptl_edge *other = most; other; other = other->next_parent)
        if (other->count > most->count) most = other;
    return edge == most;
}

/* A timer's children are listed once, since timers can be inside each other in turn. */
STINTI_LOCAL void stinti_gptl_list_tree(stinti_gptl_printer *printer, stinti_gptl_row *row, size_t depth) {
    stinti_gptl_line *line = STINTI_APPEND(printer->page->arena, printer->lines);
    if (!line) return;
    line->row = row;
    line->depth = depth;
    if (row->is_listed) return;
    row->is_listed = true;
    for (const stinti_gptl_edge *edge = row->children; edge; edge = edge->next_child)
        if (stinti_gptl_is_shown(edge, printer->state->print_method) &&
            (!edge->child->is_listed || printer->state->print_method == GPTLfull_tree))
            stinti_gptl_list_tree(printer, edge->child, depth + 1);
}

STINTI_LOCAL int64_t stinti_gptl_calls_of(const stinti_gptl_thread_rows *thread) {
    int64_t calls = 0;
    for (size_t i = 0; i < thread->count; i++) calls += thread->rows[i].figures.count;
    return calls;
}

STINTI_LOCAL void stinti_gptl_put_thread(stinti_gptl_printer *printer, int number) {
    stinti_gptl_page *page = printer->page;
    stinti_gptl_thread_rows *thread = &printer->table->threads[number];
    size_t width = 0;
    printer->lines.count = 0;
    for (const stinti_gptl_edge *edge = thread->root.children; edge; edge = edge->next_child)
        if (stinti_gptl_is_shown(edge, printer->state->print_method))
            stinti_gptl_list_tree(printer, edge->child, 0);
    for (size_t i = 0; i < thread->count; i++)
        if (!thread->rows[i].is_listed) stinti_gptl_list_tree(printer, &thread->rows[i], 0);
    const stinti_gptl_line *lines = printer->lines.items;
    for (size_t i = 0; i < printer->lines.count; i++)
        width = (size_t)stinti_max((int64_t)width,
                                   (int64_t)(2 * lines[i].depth + stinti_label_width(lines[i].row->name)));

    stinti_gptl_print(page, "\nStats for thread %d:\n", number);
    stinti_gptl_put_headings(printer, width + 2);
    for (size_t i = 0; i < printer->lines.count; i++) {
        const stinti_gptl_row *row = lines[i].row;
        stinti_put(&page->text, row->is_running                             ? "! "
                                : row->parents && row->parents->next_parent ? "* "
                                                                            : "  ");
        stinti_gptl_put_name(page, 2 * lines[i].depth, row->name, width);
        stinti_gptl_put_figures(printer, &row->figures);
    }
    double calls = (double)stinti_gptl_calls_of(thread);
    stinti_gptl_print(page, "\nOverhead sum = %9.3g wallclock seconds\n", calls * printer->call_cost);
    stinti_gptl_print(page, calls < 1e6 ? "Total calls  = %.0f\n" : "Total calls  = %9.3e\n", calls);
}

STINTI_LOCAL void stinti_gptl_add_figures(stinti_gptl_figures *sum, const stinti_gptl_figures *part) {
    sum->count += part->count;
    sum->recursions += part->recursions;
    for (int i = 0; i < STINTI_GPTL_CLOCKS; i++)
        if (part->clocks[i] >= 0)
            sum->clocks[i] = (sum->clocks[i] < 0 ? 0 : sum->clocks[i]) + part->clocks[i];
    stinti_gptl_widen_range(sum, part->shortest, part->longest);
}

STINTI_LOCAL void stinti_gptl_put_by_timer(const stinti_gptl_printer *printer) {
    stinti_gptl_page *page = printer->page;
    const stinti_gptl_table *table = printer->table;
    size_t width = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        if (table->rows.items[i]->namesake)
            width =
                (size_t)stinti_max((int64_t)width, (int64_t)stinti_label_width(table->rows.items[i]->name));
    stinti_put(&page->text, "\nSame stats sorted by timer for threaded regions:\nThd ");
    stinti_gptl_put_headings(printer, width);
    for (size_t i = 0; i < table->rows.count; i++) {
        const stinti_gptl_row *first = table->rows.items[i];
        stinti_gptl_figures sum = {0, 0, {-1, -1, -1}, -1, -1};
        if (!first->is_first_of_name || !first->namesake) continue;
        for (const stinti_gptl_row *row = first; row; row = row->namesake) {
            stinti_gptl_print(page, "%03d ", row->thread);
            stinti_gptl_put_name(page, 0, row->name, width);
            stinti_gptl_put_figures(printer, &row->figures);
            stinti_gptl_add_figures(&sum, &row->figures);
        }
        stinti_put(&page->text, "SUM ");
        stinti_gptl_put_name(page, 0, first->name, width);
        stinti_gptl_put_figures(printer, &sum);
        stinti_put_char(&page->text, '\n');
    }
    double all = 0;
    for (int number = 0; printer->shows_overhead && number < table->thread_count; number++) {
        double overhead = (double)stinti_gptl_calls_of(&table->threads[number]) * printer->call_cost;
        stinti_gptl_print(page, "OVERHEAD.%03d (wallclock seconds) = %9.3g\n", number, overhead);
        all += overhead;
    }
    if (printer->shows_overhead) stinti_gptl_print(page, "OVERHEAD.SUM (wallclock seconds) = %9.3g\n", all);
}

STINTI_LOCAL void stinti_gptl_put_starts(stinti_gptl_page *page, int64_t count, size_t indent,
                                         const char *name) {
    stinti_gptl_put_count(page, count);
    stinti_gptl_put_name(page, indent, name, 0);
    stinti_put_char(&page->text, '\n');
}

STINTI_LOCAL void stinti_gptl_put_parents(stinti_gptl_page *page, const stinti_gptl_table *table) {
    int latest_thread = -1;
    for (size_t i = 0; i < table->rows.count; i++) {
        const stinti_gptl_row *row = table->rows.items[i];
        if (!row->parents || !row->parents->next_parent) continue;
        if (row->thread != latest_thread)
            stinti_gptl_print(page, "\nMultiple parent info for thread %d:\n", row->thread);
        latest_thread = row->thread;
        for (const stinti_gptl_edge *edge = row->parents; edge; edge = edge->next_parent)
            stinti_gptl_put_starts(page, edge->count, 1, edge->parent->name);
        stinti_gptl_put_starts(page, row->figures.count, 3, row->name);
        stinti_put_char(&page->text, '\n');
    }
}

/* stint's estimate of its whole cost, shared among all starts. */
STINTI_LOCAL double stinti_gptl_call_cost(const stinti_profile *profile) {
    double starts = 0;
    for (size_t i = 0; i < profile->regions.count; i++) starts += (double)profile->regions.items[i].count;
    return starts > 0 ? (double)stinti_max(profile->run.overhead, 0) / 1e9 / starts : 0;
}

STINTI_LOCAL void stinti_gptl_put_sections(stinti_gptl_page *page, const stinti_gptl_table *table,
                                           const stinti_profile *profile) {
    const stinti_gptl_state *state = table->state;
    int64_t mapped = stint_virtual_memory.record(), resident = stint_page_rss.record();
    stinti_gptl_printer printer = STINTI_ZERO;
    printer.page = page;
    printer.table = table;
    printer.state = state;
    if (state->session.shows_percent && !state->lacks_wall && table->rows.count)
        printer.whole = table->rows.items[0];
    printer.shows_overhead = !state->hides_overhead && !state->lacks_wall;
    printer.call_cost = stinti_gptl_call_cost(profile);
    if (stinti_min(mapped, resident) != STINT_UNAVAILABLE)
        stinti_gptl_print(page, "Process size=%f MB rss=%f MB\n", (double)mapped / STINTI_MIB,
                          (double)resident / STINTI_MIB);
    for (int number = 0; number < table->thread_count; number++) stinti_gptl_put_thread(&printer, number);
    if (table->thread_count > 1 && !state->session.hides_thread_sort) stinti_gptl_put_by_timer(&printer);
    if (!state->session.hides_parents) stinti_gptl_put_parents(page, table);
    stinti_gptl_end_page(page);
}

#endif
