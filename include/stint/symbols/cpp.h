/* Finds the function's own name in what a C++ demangler writes. A template's result type comes before it,
 * and may also wrap around it: "void (*mesh::pick<int>(int))(double)". */
#ifndef STINTI_SYMBOLS_CPP_H
#define STINTI_SYMBOLS_CPP_H

#include "../base/compiler.h"

#include <string.h>

typedef struct {
    const char *start, *parameters, *end;
} stinti_cpp_name;

/* Whether the text from `start` to `end` ends in `word`. */
STINTI_INLINE bool stinti_text_ends_in(const char *start, const char *end, const char *word) {
    size_t length = strlen(word);
    return (size_t)(end - start) >= length && !memcmp(end - length, word, length);
}

STINTI_LOCAL bool stinti_ends_in_operator(const char *start, const char *end) {
    return stinti_text_ends_in(start, end, "operator") && (end - 8 == start || strchr(" :*&(<", end[-9]));
}

/* The start of an "operator<<" or the like that ends here, or NULL. Its signs are not brackets. */
STINTI_LOCAL const char *stinti_skip_operator(const char *start, const char *end) {
    static const char *const signs[] = {"<",  ">",   "<<", ">>", "<=", ">=", "<=>", "<<=",  ">>=",
                                        "->", "->*", "*",  "*=", "&",  "&&", "&=",  "\"\" "};
    for (size_t i = 0; strchr("<>=*& ", end[-1]) && i < STINTI_COUNT_OF(signs); i++)
        if (stinti_text_ends_in(start, end, signs[i]) &&
            stinti_ends_in_operator(start, end - strlen(signs[i])))
            return end - strlen(signs[i]) - 8;
    return NULL;
}

/* The parenthesis that the one before `end` closes, or `start`. */
STINTI_LOCAL const char *stinti_skip_parentheses(const char *start, const char *end) {
    for (int depth = 0; end > start;) {
        end--;
        if (!(depth += (*end == ')') - (*end == '('))) break;
    }
    return end;
}

/* Back over the " const &" of a member function. */
STINTI_LOCAL const char *stinti_skip_qualifiers(const char *start, const char *end) {
    static const char *const qualifiers[] = {" &&", " &", " restrict", " volatile", " const"};
    for (size_t i = 0; i < STINTI_COUNT_OF(qualifiers); i++)
        if (stinti_text_ends_in(start, end, qualifiers[i])) end -= strlen(qualifiers[i]);
    return end;
}

/* Reads a template's name backward, because a result type can hold any expression. */
STINTI_LOCAL const char *stinti_start_of_template(const char *start, const char *end) {
    const char *name = NULL, *at = end, *before;
    for (int depth = 0; at > start;) {
        if ((before = stinti_skip_operator(start, at))) {
            at = before;
        } else if (at[-1] == ')') {
            at = stinti_skip_parentheses(start, at);
        } else if (stinti_text_ends_in(start, at, "::")) {
            at = stinti_skip_qualifiers(start, at - 2);
        } else {
            char sign = *--at;
            depth += (sign == '>' || sign == '}') - (sign == '<' || sign == '{');
            if (depth || !strchr(" *&", sign)) continue;
            if (stinti_ends_in_operator(start, at))
                name = NULL; /* the words so far were those of "operator unsigned int" */
            else if (!name && !(at[1] == '<' && at > start && stinti_skip_operator(start, at)))
                name = at + 1;
        }
    }
    return name ? name : start;
}

STINTI_LOCAL const char *stinti_last_parenthesis(const char *start, const char *end) {
    while (end > start && end[-1] != ')') end--;
    return end;
}

STINTI_LOCAL stinti_cpp_name stinti_find_cpp_name(const char *text) {
    const char *end = text + strlen(text), *close = stinti_last_parenthesis(text, end);
    stinti_cpp_name name = {text, close > text ? stinti_skip_parentheses(text, close) : end, end};
    /* Each turn goes inside the parentheses of a pointer to a function or to an array. */
    for (const char *start = text; (close = stinti_last_parenthesis(start, end)) > start;) {
        const char *open = stinti_skip_parentheses(start, close);
        if (end[-1] != ']' && open > start && open[-1] == '>') {
            if (stinti_skip_operator(start, open)) break;
            name.start = stinti_start_of_template(start, open);
            name.parameters = open;
            name.end = end;
            break;
        }
        if (end[-1] != ']') close = open;
        if (close == start || close[-1] != ')') break;
        start = stinti_skip_parentheses(start, close) + 1;
        end = close - 1;
    }
    return name;
}

#endif
