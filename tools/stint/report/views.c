/* Puts the chosen views between one heading and one set of remarks. */
#include "views.h"

#include "../common/message.h"
#include "../run/processes.h"

bool put_views(stinti_buffer *out, const stinti_profile *profile, const view_options *options) {
    stinti_text_options text = options->text;
    stinti_report report;
    text.sort = options->component;
    stinti_begin_report(&report, out, profile, &text);
    if (!options->sorted) report.options.sort = NULL;
    stinti_put_heading(&report);

    unsigned views = options->views;
    if (!profile->regions.count && (views & ~(unsigned)(STINTI_VIEW_SUMMARY | VIEW_WINDOWS))) {
        stinti_put(out, "No region was measured.\n");
        views &= STINTI_VIEW_SUMMARY | VIEW_WINDOWS;
    }
    if ((views & (STINTI_VIEW_TREE | VIEW_THREADS)) && !stinti_put_tree(&report, views & STINTI_VIEW_TREE))
        stinti_put(out, "No row has a counter that several threads or ranks share.\n");
    if (views & STINTI_VIEW_FLAT) stinti_put_flat(&report);
    if (views & VIEW_CALLGRAPH) put_callgraph(&report);
    if (views & VIEW_WINDOWS) put_windows(&report, options->component);
    if (views & STINTI_VIEW_SUMMARY) stinti_put_summary(&report);
    stinti_put_remarks(&report);
    put_processes_text(out, profile);

    bool whole = !report.scratch.exhausted;
    if (!whole) complain("out of memory");
    stinti_arena_release(&report.scratch);
    return whole;
}
