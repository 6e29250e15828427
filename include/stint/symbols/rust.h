/* Rust's legacy symbols: a C++ nested name whose last part is a hash, with escapes for what a linker would
 * not take. */
#ifndef STINTI_SYMBOLS_RUST_H
#define STINTI_SYMBOLS_RUST_H

#include "../base/buffer.h"
#include "../elf/file.h"

/* Takes a length and that many bytes. Empty if there are none. */
STINTI_LOCAL stinti_bytes stinti_take_rust_part(const char **cursor) {
    size_t size = 0;
    const char *at = *cursor;
    for (; *at >= '0' && *at <= '9' && at - *cursor < 6; at++) size = size * 10 + (size_t)(*at - '0');
    for (size_t i = 0; i < size; i++)
        if (!at[i]) return stinti_bytes_at(NULL, 0);
    *cursor = at + size;
    return stinti_bytes_at(at, size);
}

/* Writes what "$LT$" or "$u20$" at the start of `text` stands for, and gives its size; 0 for anything else.
 */
STINTI_LOCAL size_t stinti_put_rust_escape(stinti_buffer *out, stinti_bytes text) {
    static const char escapes[][2][5] = {{"..", "::"},  {"$SP$", "@"}, {"$BP$", "*"},
                                         {"$RF$", "&"}, {"$LT$", "<"}, {"$GT$", ">"},
                                         {"$LP$", "("}, {"$RP$", ")"}, {"$C$", ","}};
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < STINTI_COUNT_OF(escapes); i++) {
        size_t size = strlen(escapes[i][0]);
        if (size > text.size || memcmp(text.data, escapes[i][0], size) != 0) continue;
        stinti_put(out, escapes[i][1]);
        return size;
    }
    if (text.size < 5 || memcmp(text.data, "$u", 2) != 0 || text.data[4] != '$') return 0;
    const char *low = strchr(digits, text.data[3]);
    if (text.data[2] < '2' || text.data[2] > '7' || !low) return 0;
    stinti_put_char(out, (char)((text.data[2] - '0') * 16 + (low - digits)));
    return 5;
}

/* Writes the path without its hash, and gives what follows the symbol. NULL if it is not Rust's. */
STINTI_LOCAL const char *stinti_put_rust_path(stinti_buffer *out, const char *symbol) {
    if (strncmp(symbol, "_ZN", 3) != 0) return NULL;
    const char *at = symbol + 3;
    for (stinti_bytes part; (part = stinti_take_rust_part(&at)).size;) {
        if (*at == 'E')
            return out->size && part.size == 17 && *part.data == 'h' &&
                           strspn(part.data + 1, "0123456789abcdef") == 16 && (!at[1] || strchr(".@ ", at[1]))
                       ? at + 1
                       : NULL;
        if (out->size) stinti_put(out, "::");
        for (size_t i = strncmp(part.data, "_$", 2) ? 0 : 1, size; i < part.size; i += size ? size : 1)
            if (!(size = stinti_put_rust_escape(out, stinti_slice(part, i, part.size - i))))
                stinti_put_char(out, part.data[i]);
    }
    return NULL;
}

#endif
