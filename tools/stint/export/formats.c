/* Each format's name, extension and writer. */
#include "formats.h"

#include "../page/page.h"
#include "counters.h"
#include "export.h"

#include <stint/format/json.h>

#include <strings.h>

static const struct {
    const char *name, *extension;
    bool (*export)(stinti_buffer *out, const stinti_profile *profile, uint32_t component);
} formats[] = {
    [FORMAT_TEXT] = {"text", ".txt", NULL},
    [FORMAT_TRACE] = {"trace", ".trace.json", write_trace},
    [FORMAT_JSON] = {"json", ".json", NULL},
    [FORMAT_HTML] = {"html", ".html", NULL},
    [FORMAT_CSV] = {"csv", ".csv", write_csv},
    [FORMAT_FOLDED] = {"folded", ".folded", write_folded},
    [FORMAT_PPROF] = {"pprof", ".pprof", write_pprof},
};

output_format format_named(const char *name) {
    for (output_format format = FORMAT_TEXT; format < NO_FORMAT; format++)
        if (!strcasecmp(name, formats[format].name) ||
            !strcasecmp(name, formats[format].extension + (*name != '.')))
            return format;
    return NO_FORMAT;
}

output_format format_of_path(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!strchr(name, '.')) return FORMAT_TEXT;
    for (output_format format = FORMAT_TEXT; format < NO_FORMAT; format++) {
        size_t length = strlen(name), tail = strlen(formats[format].extension);
        if (length >= tail && !strcasecmp(name + length - tail, formats[format].extension)) return format;
    }
    return NO_FORMAT;
}

bool put_in_format(stinti_buffer *out, output_format format, const stinti_profile *profile,
                   uint32_t component, const char *value) {
    if (profile->value_names.list.count && (format == FORMAT_PPROF || (format == FORMAT_FOLDED && value))) {
        stinti_profile counted;
        bool whole = count_values(profile, value, format == FORMAT_FOLDED, &counted, &component) &&
                     formats[format].export(out, &counted, component);
        stinti_profile_release(&counted);
        return whole;
    }
    if (formats[format].export) return formats[format].export(out, profile, component);
    if (format == FORMAT_HTML) return write_page(out, profile, (page_opening){0});
    stinti_put_json(out, profile);
    return true;
}
