/* A table for sheets and scripts (RFC 4180): a row for each region, a group of columns for each component. */
#include "../common/pages.h"
#include "export.h"
#include "stacks.h"

#include <stint/format/label.h>
#include <stint/format/marks.h>

/* A deeper path keeps only its end, so that the file grows no faster than the tree. */
enum { PATH_LABELS = 32 };

/* A component's columns between its laps and its note. */
static const struct {
    const char *name;
    stinti_statistic statistic;
    bool of_counter, of_gauge;
} figures[] = {{"sum", STINTI_FIGURE_SUM, true, true},       {"self", STINTI_FIGURE_SELF, true, false},
               {"peak", STINTI_FIGURE_PEAK, false, true},    {"min", STINTI_FIGURE_MIN, true, true},
               {"max", STINTI_FIGURE_MAX, true, true},       {"mean", STINTI_FIGURE_MEAN, true, true},
               {"stddev", STINTI_FIGURE_STDDEV, true, true}, {"p50", STINTI_FIGURE_P50, true, false},
               {"p99", STINTI_FIGURE_P99, true, false},      {"p999", STINTI_FIGURE_P999, true, false}};

static bool has_figure(const stinti_column *column, size_t figure) {
    return column->kind == STINT_GAUGE ? figures[figure].of_gauge : figures[figure].of_counter;
}

/* A sheet runs a cell that begins like a formula, even in quotes, unless an apostrophe comes first. */
static void open_text(stinti_buffer *out, const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    bool formula = (first && strchr("=+-@", first)) || *text == '\t' || *text == '\r';
    stinti_put(out, formula ? "\"'" : "\"");
}

/* Line breaks and tabs may stand in a quoted cell. Other controls, and what is not UTF-8, become \xNN. */
static void put_text(stinti_buffer *out, const char *text) {
    for (const char *plain = text;;) {
        uint32_t code = (unsigned char)*text;
        size_t length = code < 0x80 ? 1 : stinti_decode(text, &code);
        bool control =
            code < ' ' ? code != '\n' && code != '\t' && code != '\r' : code >= 0x7f && code < 0xa0;
        if (length && !control && code != '"') {
            text += length;
            continue;
        }
        stinti_put_bytes(out, plain, (size_t)(text - plain));
        if (!code) return;
        if (code == '"')
            stinti_put(out, "\"\"");
        else
            stinti_put_hex(out, "\\x", (unsigned char)*text, 2);
        plain = ++text;
    }
}

static void put_title(stinti_buffer *out, const stinti_column *column, const char *name, const char *unit) {
    stinti_put_char(out, ',');
    open_text(out, column->label);
    put_text(out, column->label);
    stinti_put_char(out, '_');
    stinti_put(out, name);
    stinti_put(out, unit);
    stinti_put_char(out, '"');
}

static void put_header(stinti_buffer *out, const stinti_profile *profile) {
    stinti_put(out, "id,parent,depth,label,path,count,threads,open,unfinished");
    for (size_t i = 0; i < profile->components.count; i++) {
        const stinti_column *column = &profile->components.items[i];
        const char *unit = column->unit == STINT_NANOSECONDS ? "_ns"
                           : column->unit == STINT_BYTES     ? "_bytes"
                                                             : "";
        put_title(out, column, "laps", "");
        for (size_t figure = 0; figure < STINTI_COUNT_OF(figures); figure++)
            if (has_figure(column, figure)) put_title(out, column, figures[figure].name, unit);
        put_title(out, column, "note", "");
    }
    stinti_put_char(out, '\n');
}

static void put_number(stinti_buffer *out, int64_t number) {
    stinti_put_char(out, ',');
    if (number != STINT_UNAVAILABLE) stinti_put_integer(out, number);
}

static void put_metric(stinti_buffer *out, const stinti_profile *profile, const stinti_region *region,
                       uint32_t component) {
    const stinti_column *column = &profile->components.items[component];
    const stinti_metric *metric = stinti_find_metric(region, component);
    const char *note = column->available ? NULL : "unavailable";
    put_number(out, metric ? (int64_t)metric->statistics.laps : STINT_UNAVAILABLE);
    for (size_t i = 0; i < STINTI_COUNT_OF(figures); i++) {
        if (!has_figure(column, i)) continue;
        stinti_figure figure = stinti_figure_of(profile, region, metric, figures[i].statistic);
        put_number(out, figure.amount);
        if (!note) note = stinti_mark_word(figure.marks);
    }
    if (!note && metric && column->partial) note = "partial";
    stinti_put_char(out, ',');
    if (note) stinti_put(out, note);
}

static void put_path(stinti_buffer *out, const stinti_profile *profile, uint32_t region) {
    const char *labels[PATH_LABELS + 1];
    size_t count = 0;
    for (; region != STINTI_NO_REGION && count < PATH_LABELS; region = profile->regions.items[region].parent)
        labels[count++] = profile->regions.items[region].label;
    if (region != STINTI_NO_REGION) labels[count++] = "...";
    open_text(out, count ? labels[count - 1] : "");
    while (count-- > 0) {
        put_text(out, labels[count]);
        stinti_put(out, count ? " > " : "\"");
    }
}

static void put_row(stinti_buffer *out, const stinti_profile *profile, uint32_t index, uint32_t depth) {
    const stinti_region *region = &profile->regions.items[index];
    stinti_put_integer(out, index);
    put_number(out, region->parent == STINTI_NO_REGION ? STINT_UNAVAILABLE : region->parent);
    put_number(out, depth);
    stinti_put_char(out, ',');
    open_text(out, region->label);
    put_text(out, region->label);
    stinti_put(out, "\",");
    put_path(out, profile, index);

    const uint64_t counts[] = {region->count, region->threads, region->open, region->unfinished};
    for (size_t i = 0; i < STINTI_COUNT_OF(counts); i++) put_number(out, (int64_t)counts[i]);
    for (uint32_t i = 0; i < profile->components.count; i++) put_metric(out, profile, region, i);
    stinti_put_char(out, '\n');
}

bool write_csv(stinti_buffer *out, const stinti_profile *profile, uint32_t component) {
    (void)component;
    stinti_arena scratch = stinti_arena_on(&system_pages);
    uint32_t *depths = STINTI_NEW(&scratch, uint32_t, profile->regions.count);
    put_header(out, profile);
    for (uint32_t i = 0; depths && i < profile->regions.count; i++) {
        uint32_t parent = profile->regions.items[i].parent;
        depths[i] = parent == STINTI_NO_REGION ? 0 : depths[parent] + 1;
        put_row(out, profile, i, depths[i]);
    }
    return release_scratch(&scratch);
}
