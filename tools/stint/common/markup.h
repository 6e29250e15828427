/* Users' text in Markdown and HTML. It is shown as a terminal would show it, and is never markup. */
#ifndef STINT_COMMON_MARKUP_H
#define STINT_COMMON_MARKUP_H

#include <stint/base/buffer.h>

typedef enum { MARKUP_HTML, MARKUP_MARKDOWN } markup;

/* What is put into `text` goes to `out`, escaped, by the time of stinti_flush. HTML is safe in an element or
 * a quoted attribute, and Markdown in a table's cell. Labels go in by stinti_put_label. */
typedef struct {
    stinti_buffer text, *out;
    markup language;
    char previous, bytes[256];
} markup_writer;

stinti_buffer *open_markup(markup_writer *writer, stinti_buffer *out, markup language);

/* Flushes the text, and puts `source` as it is. */
void put_markup(markup_writer *writer, const char *source);

#endif
