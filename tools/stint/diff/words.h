/* What the text and the Markdown of a comparison both say. */
#ifndef STINT_DIFF_WORDS_H
#define STINT_DIFF_WORDS_H

#include "comparison.h"

extern const char *const side_names[SIDES];

/* What stands beside a change, such as "small", or "". */
const char *note_of(verdict kind);

/* Whether either side has several runs. */
static inline bool has_repeats(const comparison *diff) {
    return diff->sides[OLD].runs + diff->sides[NEW].runs > SIDES;
}

/* Of a row that is not compared. */
static inline const summary *only_side(const change *row) {
    return &row->sides[row->sides[OLD].runs.count ? OLD : NEW];
}

/* The parts of a row. */
void put_median(stinti_buffer *out, const comparison *diff, const summary *figure);
void put_delta(stinti_buffer *out, const comparison *diff, const change *row);
void put_share(stinti_buffer *out, const comparison *diff, const change *row);
void put_interval(stinti_buffer *out, const comparison *diff, const change *row);
/* The path, and whatever else explains the row's figures. */
void put_region(stinti_buffer *out, const comparison *diff, const change *row);

void put_title(stinti_buffer *out, const comparison *diff);
void put_list_title(stinti_buffer *out, const comparison *diff, verdict kind);

/* Any number of sentences, each with `end` after it. */
void put_unlisted_changes(stinti_buffer *out, const comparison *diff, const char *end);
void put_unlisted(stinti_buffer *out, const comparison *diff, verdict kind, const char *end);
void put_legend(stinti_buffer *out, const comparison *diff, const char *end);
void put_verdict(stinti_buffer *out, const comparison *diff, const char *end);

/* A side, for every inconclusive region. */
uint32_t count_more_runs(const comparison *diff);

#endif
