/* The formats that a profile can be written in, by name and by extension. */
#ifndef STINT_EXPORT_FORMATS_H
#define STINT_EXPORT_FORMATS_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* A trace comes before JSON, because its extension ends in JSON's. */
typedef enum {
    FORMAT_TEXT,
    FORMAT_TRACE,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_CSV,
    FORMAT_FOLDED,
    FORMAT_PPROF,
    NO_FORMAT
} output_format;

output_format format_named(const char *name);

/* A name without an extension, such as /dev/stdout, is text. */
output_format format_of_path(const char *path);

/* For any format but text. `component` and the result are as in export.h. `value` may name one in its place.
 */
bool put_in_format(stinti_buffer *out, output_format format, const stinti_profile *profile,
                   uint32_t component, const char *value);

#endif
