/* The text of a comparison: what changed, what came and went, and the verdict. */
#include "../common/cells.h"
#include "comparison.h"

#include <stint/format/label.h>
#include <stint/format/number.h>

#include <stdio.h>

enum { AMOUNT_WIDTH = 11, SHARE_WIDTH = 9, LABEL_ROOM = 60, INNER_LABELS = 5 };

static const char *const side_names[SIDES] = {"old", "new"};
static const char *const verdict_notes[VERDICTS] = {[BELOW_MIN_DELTA] = "small",
                                                    [WITHIN_SPREAD] = "within spread",
                                                    [WITHIN_POLL] = "within a poll",
                                                    [REGRESSION] = "REGRESSION"};

typedef struct {
    stinti_buffer *out;
    const comparison *diff;
    size_t limit;
    bool colour;
    size_t note_width;
    uint32_t flags; /* of the figures that were shown */
} table;

static void put_amount(table *sheet, const char *prefix, int64_t amount) {
    put_amount_cell(sheet->out, prefix, amount, metric_of(sheet->diff)->unit, AMOUNT_WIDTH);
}

static void put_figure(table *sheet, const summary *figure) {
    bool gauge = metric_of(sheet->diff)->kind == STINT_GAUGE;
    uint32_t flags = figure->flags & (gauge ? STINTI_SAMPLED_PEAK : ~(uint32_t)STINTI_SAMPLED_PEAK);
    if (!figure->median) flags &= ~(uint32_t)STINTI_BOUND;
    sheet->flags |= flags;
    put_amount(sheet,
               flags & STINTI_ESTIMATE ? "~"
               : flags & STINTI_BOUND  ? "<="
               : flags                 ? ">="
                                       : "",
               figure->median);
}

static void put_share(stinti_buffer *out, const change *row) {
    char text[32] = "from 0";
    double before = (double)row->sides[OLD].median;
    if (before != 0) {
        double percent = 100 * (double)row->delta / (before < 0 ? -before : before);
        snprintf(text, sizeof text,
                 percent < 1e4   ? "%+.1f%%"
                 : percent < 1e6 ? "%+.0f%%"
                                 : "%+.0e%%",
                 percent);
    }
    put_cell(out, text, SHARE_WIDTH);
}

/* The outermost label and the innermost few. */
static void put_path(stinti_buffer *out, const stinti_profile *tree, uint32_t region) {
    const stinti_region *regions = tree->regions.items;
    uint32_t inner[INNER_LABELS];
    size_t depth = 0;
    for (; region != WHOLE_RUN && regions[region].parent != WHOLE_RUN;
         region = regions[region].parent, depth++)
        if (depth < INNER_LABELS) inner[depth] = region;
    stinti_put_label_within(out, regions[region].label, LABEL_ROOM);
    if (depth > INNER_LABELS) {
        size_t kept = INNER_LABELS - 1; /* the gap takes one label's place */
        stinti_put_phrase(out, " > ($n more)", (int64_t)(depth - kept), 0);
        depth = kept;
    }
    while (depth-- > 0) {
        stinti_put(out, " > ");
        stinti_put_label_within(out, regions[inner[depth]].label, LABEL_ROOM);
    }
}

/* The path, and whatever else explains the row's figures. */
static void put_region(table *sheet, const change *row) {
    stinti_buffer *out = sheet->out;
    const summary *sides = row->sides;
    stinti_put(out, "  ");
    put_path(out, &sheet->diff->tree, row->region);
    if (sides[OLD].runs && sides[NEW].runs && sides[OLD].calls != sides[NEW].calls)
        stinti_put_phrase(out, "  (calls: $n -> $n)", (int64_t)sides[OLD].calls, (int64_t)sides[NEW].calls);
    for (int which = OLD; which < SIDES; which++) {
        uint32_t runs = sheet->diff->sides[which].runs;
        if (!sides[which].visited || sides[which].runs == runs) continue;
        stinti_put_phrase(out, sides[which].runs ? "  (in $n of $n " : "  (not measured in the ",
                          sides[which].runs, runs);
        stinti_put(out, side_names[which]);
        stinti_put(out, runs > 1 ? " runs)" : " run)");
    }
}

static void put_note(table *sheet, const char *note) {
    if (!sheet->note_width) return;
    stinti_put(sheet->out, "  ");
    stinti_put(sheet->out, note);
    stinti_pad(sheet->out, strlen(note), sheet->note_width);
}

static void put_headings(table *sheet) {
    stinti_put_char(sheet->out, '\n');
    for (int which = OLD; which < SIDES; which++) {
        put_cell(sheet->out, side_names[which], AMOUNT_WIDTH);
        if (sheet->diff->sides[which].runs > 1) put_cell(sheet->out, "spread", AMOUNT_WIDTH);
    }
    put_cell(sheet->out, "change", AMOUNT_WIDTH);
    put_cell(sheet->out, "%", SHARE_WIDTH);
    put_note(sheet, "");
    stinti_put(sheet->out, "  region\n");
}

static void put_change(table *sheet, const change *row) {
    bool red = sheet->colour && row->verdict == REGRESSION;
    if (red) stinti_put(sheet->out, "\033[31m");
    for (int which = OLD; which < SIDES; which++) {
        const summary *figure = &row->sides[which];
        put_figure(sheet, figure);
        if (sheet->diff->sides[which].runs > 1)
            put_amount(sheet, "",
                       figure->runs > 1 ? stinti_saturating_add(figure->high, -figure->low)
                                        : STINT_UNAVAILABLE);
    }
    put_amount(sheet, row->delta > 0 ? "+" : "", row->delta);
    put_share(sheet->out, row);
    put_note(sheet, verdict_notes[row->verdict] ? verdict_notes[row->verdict] : "");
    put_region(sheet, row);
    stinti_put(sheet->out, red ? "\033[0m\n" : "\n");
}

static void put_changes(table *sheet) {
    const comparison *diff = sheet->diff;
    size_t changed = count_compared(diff) - diff->tally[UNCHANGED], shown = 0, regressions_shown = 0;
    if (!changed) return;
    for (int kind = 0; kind < VERDICTS; kind++)
        if (diff->tally[kind] && verdict_notes[kind] && strlen(verdict_notes[kind]) > sheet->note_width)
            sheet->note_width = strlen(verdict_notes[kind]);

    put_headings(sheet);
    for (const change *row = diff->changes; row < diff->changes + diff->tree.regions.count; row++) {
        if (row->verdict <= UNCHANGED || row->verdict > REGRESSION) continue;
        if ((row->verdict == REGRESSION ? regressions_shown : shown) >= sheet->limit) continue;
        put_change(sheet, row);
        shown++;
        regressions_shown += row->verdict == REGRESSION;
    }
    if (shown == changed) return;
    stinti_put_phrase(sheet->out, "... and $n more change$s", (int64_t)(changed - shown), 0);
    if (regressions_shown < diff->tally[REGRESSION])
        stinti_put_phrase(sheet->out, ", with $n regression$s",
                          (int64_t)(diff->tally[REGRESSION] - regressions_shown), 0);
    stinti_put(sheet->out, " (--all shows them)\n");
}

/* Regions that have a figure on one side only. */
static void put_list(table *sheet, verdict kind, const char *title) {
    const comparison *diff = sheet->diff;
    size_t count = diff->tally[kind], shown = 0;
    if (count) stinti_put_phrase(sheet->out, title, (int64_t)count, 0);
    for (const change *row = diff->changes; shown < count && shown < sheet->limit; row++) {
        if (row->verdict != kind) continue;
        put_figure(sheet, &row->sides[row->sides[OLD].runs ? OLD : NEW]);
        put_region(sheet, row);
        stinti_put_char(sheet->out, '\n');
        shown++;
    }
    if (shown < count)
        stinti_put_phrase(sheet->out, "... and $n more (--all shows them)\n", (int64_t)(count - shown), 0);
}

static void put_title(stinti_buffer *out, const comparison *diff) {
    stinti_put_label(out, diff->metric);
    stinti_put(out, metric_of(diff)->kind == STINT_GAUGE ? " (peak): " : " (sum): ");
    for (int which = OLD; which < SIDES; which++) {
        stinti_put_label(out, diff->sides[which].path);
        if (diff->sides[which].runs > 1)
            stinti_put_phrase(out, " (median of $n runs)", diff->sides[which].runs, 0);
        stinti_put(out, which == OLD ? " -> " : "\n");
    }
}

static void put_legend(const table *sheet) {
    if (sheet->flags & STINTI_ESTIMATE) stinti_put(sheet->out, "~ is an estimate.\n");
    if (sheet->flags & STINTI_BOUND) stinti_put(sheet->out, "<= is an upper bound: laps overlapped.\n");
    if (sheet->flags & STINTI_PARTIAL)
        stinti_put(sheet->out, ">= is the last poll of a process whose end was not seen.\n");
    if (sheet->flags & STINTI_SAMPLED_PEAK) stinti_put(sheet->out, ">= is the highest of some samples.\n");
}

static void put_verdict(stinti_buffer *out, const comparison *diff) {
    size_t compared = count_compared(diff), regressions = diff->tally[REGRESSION];
    if (!compared) {
        stinti_put(out, "No region was measured on both sides.\n");
        return;
    }
    stinti_put_phrase(out, "$n region$s compared, $n changed.\n", (int64_t)compared,
                      (int64_t)(compared - diff->tally[UNCHANGED]));
    if (!diff->gated) return;
    char percent[64];
    snprintf(percent, sizeof percent, " grew by more than %g%% and by at least ", diff->fail_above);
    stinti_put_phrase(out, regressions ? "FAILED: $n region$s" : "Passed: no region", (int64_t)regressions,
                      0);
    stinti_put(out, percent);
    stinti_put_amount(out, diff->min_delta, metric_of(diff)->unit);
    stinti_put(out,
               diff->sides[OLD].runs + diff->sides[NEW].runs > 2 ? ", beyond the runs' spread.\n" : ".\n");
}

void put_comparison(stinti_buffer *out, const comparison *diff, size_t limit, bool colour) {
    table sheet = {.out = out, .diff = diff, .limit = limit, .colour = colour};
    put_title(out, diff);
    put_changes(&sheet);
    put_list(&sheet, ADDED, "\n$n region$s added:\n");
    put_list(&sheet, REMOVED, "\n$n region$s removed:\n");
    put_list(&sheet, HALF_MEASURED, "\n$n region$s measured on one side only:\n");
    stinti_put_char(out, '\n');
    put_legend(&sheet);
    put_verdict(out, diff);
}
