/* Puts the chosen views between one heading and one set of remarks. */
#include "views.h"

#include "../common/message.h"
#include "../processes/summary.h"
#include "../stacks/stacks.h"

static bool wants_screen(const stinti_profile *profile, const view_options *options) {
    const stinti_text_options *text = &options->text;
    return profile->run.recorded && !stack_rows_of(profile) && !is_of_commands(profile) &&
           options->views == STINTI_DEFAULT_VIEWS && !options->component && !text->value && !text->matches &&
           !text->max_depth && text->min_share <= 0 && (!text->max_rows || text->max_rows == SIZE_MAX);
}

static bool put_chosen(stinti_buffer *out, const stinti_profile *profile, const view_options *options) {
    stinti_text_options text = options->text;
    stinti_report report;
    text.sort = options->component;
    bool of_commands = is_of_commands(profile);
    text.of_processes = of_commands || stack_rows_of(profile) || stinti_has_only_programs(profile);
    if (stack_rows_of(profile)) text.put_last_cells = put_error_cell;
    stinti_begin_report(&report, out, profile, &text);
    if (!options->sorted) report.options.sort = NULL;
    stinti_put_heading(&report);
    if (of_commands) put_command_totals(out, profile);

    unsigned views = options->views;
    if (views & STINTI_VIEW_DEFAULT) put_opening(&report);
    if (views & STINTI_VIEW_SPREADS && put_thread_times(&report) && text.of_processes)
        views &= ~(unsigned)STINTI_VIEW_SPREADS;
    if (!text.of_processes) stinti_put_slowest(&report, views);
    stinti_put_row_views(&report, views);
    if (views & STINTI_VIEW_SPREADS) put_each_thread(&report, options->component);
    if (views & STINTI_VIEW_CALLGRAPH && profile->regions.count) put_callgraph(&report);
    stinti_put_values(&report, views);
    if (views & STINTI_VIEW_WINDOWS) put_windows(&report, options->component);
    stinti_put_sections(&report, views);
    if (views & STINTI_VIEW_SUMMARY && !of_commands) stinti_put_summary(&report);
    stinti_put_remarks(&report);
    put_processes_text(out, profile);

    bool whole = !report.scratch.exhausted;
    stinti_arena_release(&report.scratch);
    return whole;
}

bool put_views(stinti_buffer *out, const stinti_profile *profile, const view_options *options) {
    bool whole = wants_screen(profile, options) ? put_screen(out, profile, options->text)
                                                : put_chosen(out, profile, options);
    if (!whole) complain("out of memory");
    return whole;
}
