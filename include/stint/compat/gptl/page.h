/* A file in GPTL's format, which is composed in memory. stint's report follows it as comments, because GPTL's
 * scripts would take its rows for the last thread's. */
#ifndef STINTI_COMPAT_GPTL_PAGE_H
#define STINTI_COMPAT_GPTL_PAGE_H

#include "state.h"

#include "../../profile/profile.h"

#include <stdarg.h>

typedef struct {
    stinti_preface preface; /* first, so that it leads to the page */
    stinti_arena *arena;
    STINTI_LIST(char) kept;
    stinti_buffer text, *file; /* `text` goes to `kept`, and later as comments to the file */
    bool is_inside_line;
    char bytes[256];
} stinti_gptl_page;

STINTI_LOCAL int stinti_gptl_keep(void *context, const char *bytes, size_t size) {
    stinti_gptl_page *page = (stinti_gptl_page *)context;
    for (size_t i = 0; i < size; i++) {
        char *byte = STINTI_APPEND(page->arena, page->kept);
        if (!byte) return ENOMEM;
        *byte = bytes[i];
    }
    return 0;
}

STINTI_LOCAL int stinti_gptl_comment(void *context, const char *bytes, size_t size) {
    stinti_gptl_page *page = (stinti_gptl_page *)context;
    for (size_t i = 0; i < size; i++) {
        if (!page->is_inside_line) stinti_put(page->file, bytes[i] == '\n' ? "#" : "# ");
        stinti_put_char(page->file, bytes[i]);
        page->is_inside_line = bytes[i] != '\n';
    }
    return 0;
}

STINTI_LOCAL stinti_buffer *stinti_gptl_put_page(stinti_preface *preface, stinti_buffer *file) {
    stinti_gptl_page *page = (stinti_gptl_page *)(void *)preface;
    if (page->kept.count) stinti_put_bytes(file, page->kept.items, page->kept.count);
    page->file = file;
    page->text = stinti_buffer_on(page->bytes, sizeof page->bytes, stinti_gptl_comment, page);
    return &page->text;
}

/* For numbers and our own words; a name goes through stinti_gptl_put_name. */
__attribute__((format(printf, 2, 3))) STINTI_HOT void stinti_gptl_print(stinti_gptl_page *page,
                                                                        const char *format, ...) {
    char bytes[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(bytes, sizeof bytes, format, arguments);
    va_end(arguments);
    stinti_put(&page->text, bytes);
}

STINTI_NEVER_INLINE void stinti_gptl_put_name(stinti_gptl_page *page, size_t indent, const char *name,
                                              size_t width) {
    for (size_t i = 0; i < indent; i++) stinti_put_char(&page->text, ' ');
    size_t used = indent + stinti_put_label_part(&page->text, name, 0, SIZE_MAX);
    for (; used < width; used++) stinti_put_char(&page->text, ' ');
}

/* Eight columns wide. */
STINTI_NEVER_INLINE void stinti_gptl_put_count(stinti_gptl_page *page, int64_t count) {
    stinti_gptl_print(page, count < 1000000 ? "%8.0f" : "%8.1e", (double)count);
}

STINTI_LOCAL void stinti_gptl_begin_page(stinti_gptl_page *page, stinti_arena *arena) {
    memset(page, 0, sizeof *page);
    page->preface.put = stinti_gptl_put_page;
    page->arena = arena;
    page->text = stinti_buffer_on(page->bytes, sizeof page->bytes, stinti_gptl_keep, page);
    stinti_put(&page->text, "GPTL version info: 8.1.1, by stint " STINT_VERSION "\n");
    if (GPTLnum_errors())
        stinti_gptl_print(page, "WARNING: %d of the calls to GPTL failed; see stderr.\n", GPTLnum_errors());
}

STINTI_LOCAL void stinti_gptl_end_page(stinti_gptl_page *page) {
    stinti_put_char(&page->text, '\n');
    stinti_flush(&page->text);
}

#endif
