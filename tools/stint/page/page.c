/* Fills the embedded page with the profile file and the text summary. Its scripts do the rest. */
#include "page.h"

#include "../report/views.h"

#include <stint/format/json.h>

/* Made from web/ by page.cmake. */
#include "page_template.h"

/* Passes bytes on to another buffer, with a stand-in for each one that HTML could take for markup. */
typedef struct {
    stinti_buffer *out;
    const char *less_than, *ampersand;
} escaper;

static int escape(void *context, const char *bytes, size_t size) {
    const escaper *to = context;
    const char *plain = bytes, *end = bytes + size;
    for (; bytes < end; bytes++) {
        if (*bytes != '<' && *bytes != '&') continue;
        stinti_put_bytes(to->out, plain, (size_t)(bytes - plain));
        stinti_put(to->out, *bytes == '<' ? to->less_than : to->ampersand);
        plain = bytes + 1;
    }
    stinti_put_bytes(to->out, plain, (size_t)(end - plain));
    return to->out->error;
}

static void put_summary(stinti_buffer *out, const stinti_profile *profile) {
    put_views(out, profile, &(view_options){.views = STINTI_VIEW_SUMMARY});
}

void write_page(stinti_buffer *out, const stinti_profile *profile) {
    struct {
        const char *marker;
        void (*put)(stinti_buffer *, const stinti_profile *);
        escaper escapes;
    } parts[] = {{"@SUMMARY@", put_summary, {out, "&lt;", "&amp;"}},
                 {"@PROFILE@", stinti_put_json, {out, "\\u003c", "&"}}};
    const char *rest = (const char *)page_template;
    for (size_t i = 0; i < STINTI_COUNT_OF(parts); i++) {
        const char *marker = strstr(rest, parts[i].marker);
        char bytes[4096];
        stinti_buffer escaped = stinti_buffer_on(bytes, sizeof bytes, escape, &parts[i].escapes);
        stinti_put_bytes(out, rest, (size_t)(marker - rest));
        parts[i].put(&escaped, profile);
        stinti_flush(&escaped);
        rest = marker + strlen(parts[i].marker);
    }
    stinti_put(out, rest);
}
