/* Glob patterns. A start matches them, perhaps inside malloc or a signal handler, and fnmatch allocates in a
 * locale with wide characters. Text is taken as UTF-8, and classes such as [:digit:] as ASCII. */
#ifndef STINTI_RUNTIME_CONFIG_PATTERNS_H
#define STINTI_RUNTIME_CONFIG_PATTERNS_H

#include "../../base/compiler.h"

#include <string.h>

/* Its bytes as one number, which orders characters as their code points do. */
STINTI_LOCAL uint32_t stinti_take_character(const char **text) {
    uint32_t character = (unsigned char)*(*text)++;
    for (bool has_tail = character >= 0xc0; has_tail && character < 1 << 24 && (**text & 0xc0) == 0x80;)
        character = character << 8 | (unsigned char)*(*text)++;
    return character;
}

STINTI_LOCAL uint32_t stinti_take_escaped(const char **pattern) {
    if (**pattern == '\\' && (*pattern)[1]) ++*pattern;
    return stinti_take_character(pattern);
}

/* `name` is what follows "[:". */
STINTI_LOCAL bool stinti_is_in_class(const char *name, uint32_t character) {
    /* Each name, and then the ends of its ranges. */
    static const char classes[][16] = {
        "alnum:09AZaz", "alpha:AZaz", "blank:\t\t  ",   "cntrl:\1\37\177\177", "digit:09", "graph:!~",
        "lower:az",     "print: ~",   "punct:!/:@[`{~", "space:\t\r  ",        "upper:AZ", "xdigit:09AFaf"};
    for (size_t i = 0, length = strcspn(name, ":") + 1; i < STINTI_COUNT_OF(classes); i++) {
        if (strncmp(classes[i], name, length) != 0) continue;
        for (const char *ends = classes[i] + length; *ends; ends += 2)
            if (character >= (uint32_t)ends[0] && character <= (uint32_t)ends[1]) return true;
    }
    return false;
}

/* Whether the pattern's next item, which it moves past, matches the character. */
STINTI_LOCAL bool stinti_item_matches(const char **pattern, uint32_t character) {
    if (**pattern == '?') return ++*pattern;
    const char *at = *pattern + 1, *class_end = NULL;
    bool is_negated = **pattern == '[' && (*at == '!' || *at == '^'), is_member = false;
    for (const char *first = at += is_negated; **pattern == '[' && *at;) {
        if (*at == ']' && at != first) {
            *pattern = at + 1;
            return is_member != is_negated;
        }
        if (at[0] == '[' && at[1] == ':' && (class_end = strstr(at + 2, ":]"))) {
            is_member = is_member || stinti_is_in_class(at + 2, character);
            at = class_end + 2;
            continue;
        }
        uint32_t lowest = stinti_take_escaped(&at), highest = lowest;
        if (at[0] == '-' && at[1] && at[1] != ']') {
            at++;
            highest = stinti_take_escaped(&at);
        }
        is_member = is_member || (character >= lowest && character <= highest);
    }
    return stinti_take_escaped(pattern) == character;
}

STINTI_LOCAL bool stinti_matches(const char *pattern, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text || *pattern == '*') {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (!*pattern || !stinti_item_matches(&pattern, stinti_take_character(&text))) {
            if (!after_star) return false;
            pattern = after_star;
            stinti_take_character(&retry);
            text = retry;
        }
    }
    return !*pattern;
}

#endif
