/* Reads the values of options, as people type them. */
#ifndef STINTI_RUNTIME_CONFIG_VALUES_H
#define STINTI_RUNTIME_CONFIG_VALUES_H

#include "../../base/amount.h"
#include "../../base/arena.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    const char *text;
    size_t length;
} stinti_word;

/* A table of these ends with an empty one that means STINT_UNAVAILABLE. */
typedef struct {
    char word[10];
    int64_t meaning;
} stinti_meaning;

/* Without the blanks around it, or the quotes that an environment file leaves on. */
STINTI_NEVER_INLINE stinti_word stinti_trim(const char *text, size_t length) {
    for (; length && strchr(" \t\r\n", *text); length--) text++;
    while (length && strchr(" \t\r\n", text[length - 1])) length--;
    bool is_quoted = length >= 2 && (*text == '"' || *text == '\'') &&
                     memchr(text + 1, *text, length - 1) == text + length - 1;
    stinti_word word = {text + is_quoted, is_quoted ? length - 2 : length};
    return word;
}

/* In any letter case. strncasecmp would not do: in a Turkish locale, I is not the capital of i. */
STINTI_NEVER_INLINE bool stinti_word_is(stinti_word word, const char *text) {
    size_t at = 0;
    while (at < word.length && text[at] && stinti_lower(word.text[at]) == stinti_lower(text[at])) at++;
    return at == word.length && !text[at];
}

STINTI_NEVER_INLINE bool stinti_text_is(const char *text, const char *other) {
    stinti_word word = {text, strlen(text)};
    return stinti_word_is(word, other);
}

STINTI_NEVER_INLINE int64_t stinti_meaning_of(stinti_word word, const stinti_meaning *table) {
    while (table->meaning != STINT_UNAVAILABLE && !stinti_word_is(word, table->word)) table++;
    return table->meaning;
}

/* Takes the next item that is not empty from a list with commas. */
STINTI_NEVER_INLINE bool stinti_take_item(stinti_word *list, stinti_word *item) {
    while (list->length) {
        const char *comma = (const char *)memchr(list->text, ',', list->length);
        size_t length = comma ? (size_t)(comma - list->text) : list->length;
        *item = stinti_trim(list->text, length);
        list->text += length + !!comma;
        list->length -= length + !!comma;
        if (item->length) return true;
    }
    return false;
}

/* The items one after another, each with its NUL, and then an empty one. */
STINTI_NEVER_INLINE const char *stinti_split(stinti_arena *arena, stinti_word list) {
    char *items = STINTI_NEW(arena, char, list.length + 2), *end = items;
    for (stinti_word item; items && stinti_take_item(&list, &item); end += item.length + 1)
        memcpy(end, item.text, item.length);
    return items;
}

#endif
