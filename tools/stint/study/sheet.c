/* A study as CSV: a line for each region and group, in the metric's own unit. */
#include "../common/csv.h"
#include "table.h"

#include <stint/format/number.h>

/* A plain number stays a number, though it may begin as a formula does. */
static void put_value(stinti_buffer *out, const tag_value *value) {
    stinti_put_char(out, ',');
    if (value->numeric && !value->text[strspn(value->text, "+-.0123456789eE")])
        stinti_put(out, value->text);
    else
        put_csv_cell(out, value->text);
}

static void put_ratio(stinti_buffer *out, bool known, double ratio) {
    stinti_put_char(out, ',');
    if (known) stinti_put_fixed(out, ratio, 3, 0);
}

static void put_word(stinti_buffer *out, const char *word) {
    stinti_put_char(out, ',');
    if (word) stinti_put(out, word);
}

static void put_headings(stinti_buffer *out, const study *work) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    stinti_put(out, "path");
    for (size_t i = 0; i < work->key_count; i++) {
        const char *key = work->keys[i];
        stinti_put_char(out, ',');
        (key[strspn(key, plain)] ? put_csv_cell : stinti_put)(out, key);
    }
    stinti_put(out, ",runs,median,low,high,note");
    if (is_fitted(work, work->tables, ALONG_WORKERS)) stinti_put(out, ",speedup,efficiency");
    if (is_fitted(work, work->tables, ALONG_SIZE)) stinti_put(out, ",exponent");
    if (work->tables[MEMORY_TABLE].cells.count) stinti_put(out, ",memory_median,memory_note,memory_exponent");
    stinti_put_char(out, '\n');
}

static void put_line(stinti_buffer *out, const study *work, const cell *at) {
    static const cell absent = {.median = STINT_UNAVAILABLE};
    put_csv_path(out, &work->set.tree, at->region, WHOLE_RUN);
    for (size_t i = 0; i < work->key_count; i++) put_value(out, &at->group->runs->values[i]);
    put_csv_number(out, at->runs);
    put_csv_number(out, at->median);
    put_csv_number(out, at->runs > 1 ? at->interval.low : STINT_UNAVAILABLE);
    put_csv_number(out, at->runs > 1 ? at->interval.high : STINT_UNAVAILABLE);
    put_word(out, stinti_mark_word(at->marks));
    if (is_fitted(work, work->tables, ALONG_WORKERS)) {
        put_ratio(out, at->has_speedup, at->speedup);
        put_ratio(out, at->has_speedup, at->efficiency);
    }
    if (is_fitted(work, work->tables, ALONG_SIZE)) put_ratio(out, at->has_exponent, at->exponent);
    if (work->tables[MEMORY_TABLE].cells.count) {
        const cell *memory = find_cell(&work->tables[MEMORY_TABLE], at->region, at->group);
        if (!memory) memory = &absent;
        put_csv_number(out, memory->median);
        put_word(out, stinti_mark_word(memory->marks));
        put_ratio(out, memory->has_exponent, memory->exponent);
    }
    stinti_put_char(out, '\n');
}

void put_study_csv(stinti_buffer *out, const void *result, bool colour) {
    (void)colour;
    const study *work = result;
    put_headings(out, work);
    for (size_t i = 0; i < work->tables->cells.count; i++) put_line(out, work, &work->tables->cells.items[i]);
}
