/* Escapes for Markdown and HTML. */
#include "markup.h"

#include <ctype.h>

/* An underscore after a letter cannot begin emphasis. GitHub makes links of "www." and "://". */
static bool needs_backslash(char byte, char previous) {
    if (byte == '_') return !isalnum((unsigned char)previous);
    if (byte == '>') return previous == '\n';
    if (byte == '.') return previous == 'w';
    if (byte == '/') return previous == ':';
    return strchr("\\`*[]|~$#@", byte);
}

static int escape(void *context, const char *bytes, size_t size) {
    markup_writer *writer = context;
    bool markdown = writer->language == MARKUP_MARKDOWN;
    for (const char *end = bytes + size; bytes < end; writer->previous = *bytes++) {
        const char *entity = *bytes == '<'                ? "&lt;"
                             : *bytes == '&'              ? "&amp;"
                             : *bytes == '"' && !markdown ? "&quot;"
                                                          : NULL;
        if (markdown && needs_backslash(*bytes, writer->previous)) stinti_put_char(writer->out, '\\');
        stinti_put_bytes(writer->out, entity ? entity : bytes, entity ? strlen(entity) : 1);
    }
    return writer->out->error;
}

stinti_buffer *open_markup(markup_writer *writer, stinti_buffer *out, markup language) {
    *writer = (markup_writer){.out = out, .language = language};
    writer->text = stinti_buffer_on(writer->bytes, sizeof writer->bytes, escape, writer);
    return &writer->text;
}

void put_markup(markup_writer *writer, const char *source) {
    stinti_flush(&writer->text);
    stinti_put(writer->out, source);
    writer->previous = ' ';
}
