/* Shortens long C++ names where they say least, so that the class and the method stay. */
#ifndef STINTI_FORMAT_NAMES_H
#define STINTI_FORMAT_NAMES_H

#include "label.h"

/* How many bytes at `at` must not be taken for brackets: an operator's name, or an arrow. */
STINTI_NEVER_INLINE size_t stinti_symbol_length(const char *at) {
    if (!strncmp(at, "operator()", 10)) return 10;
    if (!strncmp(at, "operator", 8)) {
        /* No operator ends in <, but for < and <<. So in operator>><T> that is where the arguments begin. */
        size_t length = 8 + strspn(at + 8, "<>=-");
        return length - (length > 9 && at[length - 1] == '<' && (length > 10 || at[8] != '<'));
    }
    return at[0] == '-' && at[1] == '>' ? 2 : 0;
}

/* Puts "..." for what lies within more than `levels` pairs of <>, or within any (). A bracket after a space
 * is prose, or "(anonymous namespace)". Gives whether the brackets matched. */
STINTI_NEVER_INLINE bool stinti_put_elided(stinti_buffer *out, const char *name, size_t levels) {
    size_t depth = 0, hidden_from = 0;
    for (const char *at = name; *at;) {
        size_t length = stinti_symbol_length(at);
        bool is_shown = !hidden_from;
        if (!length && (*at == '<' || *at == '(')) {
            /* An operator's own < is kept apart from its arguments by a space. */
            bool is_attached = at > name + 1 ? at[-1] != ':' && (at[-1] != ' ' || at[-2] == '<') : at > name;
            if (at[1] == ')' || at[1] == '>') is_attached = false; /* nothing to leave out */
            if (++depth > (*at == '<' ? levels : 0) && is_shown && is_attached) hidden_from = depth;
        } else if (!length && (*at == '>' || *at == ')')) {
            if (!depth) return false;
            if (depth-- == hidden_from) {
                stinti_put(out, "...");
                hidden_from = 0;
                is_shown = true;
            }
        }
        length += !length;
        if (is_shown) stinti_put_bytes(out, at, length);
        at += length;
    }
    return !depth;
}

enum { STINTI_SHORT_NAME_SIZE = 512 };

/* Gives `name` if it takes at most `room` columns or cannot be shortened. Otherwise it gives `bytes`, with
 * the parameters left out and then as few levels of template arguments as will do. That may still be too
 * long. */
STINTI_NEVER_INLINE const char *stinti_short_name(const char *name, size_t room,
                                                  char bytes[STINTI_SHORT_NAME_SIZE]) {
    const char *shortest = name;
    for (size_t levels = 3; levels-- > 0 && stinti_label_width(shortest) > room;) {
        stinti_buffer out = stinti_buffer_on(bytes, STINTI_SHORT_NAME_SIZE, NULL, NULL);
        bool is_whole = stinti_put_elided(&out, name, levels) && out.size < out.capacity;
        shortest = is_whole ? stinti_buffer_text(&out) : name;
    }
    return shortest;
}

/* As stinti_put_label_within, but it cuts only what is still too long once it has been shortened. */
STINTI_NEVER_INLINE size_t stinti_put_name_within(stinti_buffer *out, const char *name, size_t room) {
    char bytes[STINTI_SHORT_NAME_SIZE];
    return stinti_put_label_within(out, stinti_short_name(name, room, bytes), room);
}

#endif
