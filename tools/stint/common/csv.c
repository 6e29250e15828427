/* Cells of CSV. */
#include "csv.h"

#include <stint/format/label.h>
#include <stint/format/real.h>

#include <stdlib.h>

/* A sheet runs a cell that begins like a formula, even in quotes, unless an apostrophe comes first. */
void open_csv_text(stinti_buffer *out, const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    bool formula = (first && strchr("=+-@", first)) || *text == '\t' || *text == '\r';
    stinti_put(out, formula ? "\"'" : "\"");
}

/* Line breaks and tabs may stand in a quoted cell. Other controls, and what is not UTF-8, become \xNN. */
void put_csv_text(stinti_buffer *out, const char *text) {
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

void put_csv_number(stinti_buffer *out, int64_t number) {
    stinti_put_char(out, ',');
    if (number != STINT_UNAVAILABLE) stinti_put_integer(out, number);
}

void put_csv_cell(stinti_buffer *out, const char *text) {
    open_csv_text(out, text);
    put_csv_text(out, text);
    stinti_put_char(out, '"');
}

void put_csv_real(stinti_buffer *out, double number) {
    stinti_put_char(out, ',');
    if (stinti_is_finite(number)) stinti_put_real(out, number, STINTI_EXACT_DIGITS);
}

void put_csv_tag(stinti_buffer *out, const char *text) {
    char *end;
    stinti_put_char(out, ',');
    if (!text) return;
    bool is_number = stinti_is_finite(strtod(text, &end)) && !*end && !text[strspn(text, "+-.0123456789eE")];
    (is_number ? stinti_put : put_csv_cell)(out, text);
}

size_t list_path(const stinti_profile *profile, uint32_t region, uint32_t root,
                 const char *labels[PATH_ROOM]) {
    size_t count = 0;
    do {
        labels[count++] = profile->regions.items[region].label;
        if (region != root) region = profile->regions.items[region].parent;
    } while (region != root && count < PATH_ROOM - 1);
    if (region != root) labels[count++] = "...";
    return count;
}

void put_csv_path(stinti_buffer *out, const stinti_profile *profile, uint32_t region, uint32_t root) {
    const char *labels[PATH_ROOM];
    size_t count = list_path(profile, region, root, labels);
    open_csv_text(out, labels[count - 1]);
    while (count-- > 0) {
        put_csv_text(out, labels[count]);
        stinti_put(out, count ? " > " : "\"");
    }
}
