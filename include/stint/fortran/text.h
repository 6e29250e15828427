/* Fortran's texts have a length and no terminator, and are padded with blanks. */
#ifndef STINTI_FORTRAN_TEXT_H
#define STINTI_FORTRAN_TEXT_H

#include "../base/arena.h"
#include "../os/os.h"

STINTI_ALWAYS_INLINE bool stinti_are_same(const char *a, const char *b, size_t size) {
    return !__builtin_memcmp(a, b, size);
}

/* Without the blanks at its end, and the terminator of a program that is used to calling C. */
STINTI_ALWAYS_INLINE size_t stinti_trimmed_length(const char *text, size_t length) {
    if (STINTI_LIKELY(length && (unsigned char)text[length - 1] > ' ')) return length;
    while (length >= 8 && stinti_are_same(text + length - 8, "        ", 8)) length -= 8;
    while (length && (text[length - 1] == ' ' || !text[length - 1])) length--;
    return length;
}

/* Whether the word matches, and the label has another after it. */
STINTI_ALWAYS_INLINE bool stinti_goes_on(const char *label, const char *text, size_t at) {
    return stinti_are_same(label + at, text + at, 8) && label[at + 7];
}

/* `label` is a node's, which is padded with zeroes to a multiple of 8 bytes, and `text` is trimmed. Neither
 * is read past its end. */
STINTI_ALWAYS_INLINE bool stinti_is_label(const char *label, const char *text, size_t length) {
    if (length < 8) {
        if (STINTI_LIKELY(length >= 4))
            return stinti_are_same(label, text, 4) &&
                   stinti_are_same(label + length - 4, text + length - 4, 4) && !label[length];
        return length && label[0] == text[0] && label[length / 2] == text[length / 2] &&
               label[length - 1] == text[length - 1] && !label[length];
    }
    if (!stinti_goes_on(label, text, 0) || (length > 16 && !stinti_goes_on(label, text, 8))) return false;
    for (size_t at = 16; STINTI_UNLIKELY(at + 8 < length); at += 8)
        if (!stinti_goes_on(label, text, at)) return false;
    return stinti_are_same(label + length - 8, text + length - 8, 8) && !label[length];
}

typedef struct {
    stinti_arena arena; /* for what `bytes` cannot hold */
    char bytes[256];
} stinti_c_text;

STINTI_INLINE void stinti_release_c_text(stinti_c_text *copy) {
    if (copy->arena.pages) stinti_arena_release(&copy->arena);
}

/* NULL when memory has run out, which all of stint's calls survive. */
STINTI_INLINE const char *stinti_terminate(stinti_c_text *copy, const char *text, size_t length) {
    length = stinti_trimmed_length(text, length);
    copy->arena = stinti_arena_on(length < sizeof copy->bytes ? NULL : &stinti_os_pages);
    if (copy->arena.pages) return stinti_copy_text(&copy->arena, text, length);
    if (length) memcpy(copy->bytes, text, length);
    copy->bytes[length] = '\0';
    return copy->bytes;
}

/* Makes the variable `text` a C string, until the block is left. */
#define STINTI_TERMINATE(text, length)                                         \
    stinti_c_text text##_copy __attribute__((cleanup(stinti_release_c_text))); \
    (text) = stinti_terminate(&text##_copy, text, length)

#endif
