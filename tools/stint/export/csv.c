/* A table for sheets and scripts (RFC 4180): a row for each region, a group of columns for each component. */
#include "../common/pages.h"
#include "export.h"
#include "stacks.h"

#include <stint/format/label.h>

/* A deeper path keeps only its end, so that the file grows no faster than the tree. */
enum { PATH_LABELS = 32 };

enum { LAPS, SUM, SELF, PEAK, MIN, MAX, MEAN, STDDEV, P50, P99, NOTE, FIGURES };
static const char *const figure_names[FIGURES] = {"laps", "sum",    "self", "peak", "min", "max",
                                                  "mean", "stddev", "p50",  "p99",  "note"};

static bool has_figure(const stinti_column *column, int figure) {
    if (figure == SELF || figure == P50 || figure == P99) return column->kind == STINT_COUNTER;
    return figure != PEAK || column->kind == STINT_GAUGE;
}

static int64_t figure_of(const stinti_metric *metric, int figure) {
    const stinti_statistics *statistics = &metric->statistics;
    if (figure == LAPS) return (int64_t)statistics->laps;
    if (figure == PEAK) return metric->peak;
    if (!statistics->laps) return STINT_UNAVAILABLE;
    switch (figure) {
    case SUM:
        return metric->sum;
    case SELF:
        return metric->self;
    case MIN:
        return statistics->min;
    case MAX:
        return statistics->max;
    case MEAN:
        return stinti_mean(statistics);
    case STDDEV:
        return stinti_standard_deviation(statistics);
    default:
        return stinti_percentile(&metric->histogram, statistics, figure == P50 ? 50 : 99);
    }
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

static void put_header(stinti_buffer *out, const stinti_profile *profile) {
    stinti_put(out, "id,parent,depth,label,path,count,threads,open,unfinished");
    for (size_t i = 0; i < profile->components.count; i++) {
        const stinti_column *column = &profile->components.items[i];
        const char *unit = column->unit == STINT_NANOSECONDS ? "_ns"
                           : column->unit == STINT_BYTES     ? "_bytes"
                                                             : "";
        for (int figure = 0; figure < FIGURES; figure++) {
            if (!has_figure(column, figure)) continue;
            stinti_put_char(out, ',');
            open_text(out, column->label);
            put_text(out, column->label);
            stinti_put_char(out, '_');
            stinti_put(out, figure_names[figure]);
            stinti_put(out, figure == LAPS || figure == NOTE ? "" : unit);
            stinti_put_char(out, '"');
        }
    }
    stinti_put_char(out, '\n');
}

static void put_number(stinti_buffer *out, int64_t number) {
    stinti_put_char(out, ',');
    if (number != STINT_UNAVAILABLE) stinti_put_integer(out, number);
}

static void put_metric(stinti_buffer *out, const stinti_column *column, const stinti_metric *metric) {
    for (int figure = 0; figure < NOTE; figure++)
        if (has_figure(column, figure))
            put_number(out, metric ? figure_of(metric, figure) : STINT_UNAVAILABLE);
    const char *note = column->available ? caveat_of(metric) : "unavailable";
    if (!note && metric && metric->flags & STINTI_SAMPLED_PEAK) note = "sampled";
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
    for (uint32_t i = 0; i < profile->components.count; i++)
        put_metric(out, &profile->components.items[i], stinti_find_metric(region, i));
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
