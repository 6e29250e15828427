/* Turns the linker's name of a function into the programmer's. */
#ifndef STINTI_CALLS_SPELLING_H
#define STINTI_CALLS_SPELLING_H

#include "../base/arena.h"
#include "../os/loader.h"

#include <stdlib.h>

/* Without a version, and without what link-time optimisation adds, which changes from build to build. */
STINTI_LOCAL size_t stinti_length_before_suffix(const char *symbol) {
    size_t length = strcspn(symbol + 1, "@") + 1;
    for (size_t i = 1; i < length; i++)
        if (symbol[i] == '.' && (!strncmp(symbol + i, ".lto_priv.", 10) || !strncmp(symbol + i, ".llvm.", 6)))
            return i;
    return length;
}

/* Where the parameters of a demangled name begin. */
STINTI_LOCAL size_t stinti_length_before_parameters(const char *text) {
    const char *at = strrchr(text, ')');
    for (int depth = 0; at && at > text; at--)
        if (!(depth += (*at == ')') - (*at == '('))) return (size_t)(at - text);
    return strlen(text);
}

/* Only a template's name has its result's type in front. It ends at the last space outside any brackets. */
STINTI_LOCAL const char *stinti_skip_result_type(const char *text) {
    const char *name = text, *end = text + stinti_length_before_parameters(text);
    if (end == text || end[-1] != '>') return text;
    int round = 0, angle = 0;
    for (const char *at = text; at < end; at++) {
        round += (*at == '(') - (*at == ')');
        angle += round ? 0 : (*at == '<') - (*at == '>');
        if (round || angle) continue;
        if (*at == ' ' && strncmp(at, " const::", 8) != 0) name = at + 1;
        if ((*at == ' ' || *at == ':') && !strncmp(at + 1, "operator", 8)) break;
    }
    return name;
}

/* Of "mesh::name[abi:cxx11]()", that is "mesh::name". */
STINTI_LOCAL size_t stinti_length_of_name(const char *text) {
    const char *end = text + stinti_length_before_parameters(text), *tag = strstr(text, "[abi:");
    return (size_t)((tag && strchr(tag, ']') == end - 1 ? tag : end) - text);
}

/* Replaces the symbol in `label`, and gives the bare name too. False without memory. */
STINTI_LOCAL bool stinti_spell(stinti_arena *arena, const char **label, const char **name,
                               stinti_os_demangler *demangle) {
    const char *symbol = stinti_copy_text(arena, *label, stinti_length_before_suffix(*label));
    if (!symbol) return false;
    int status;
    char *demangled = demangle && !strncmp(symbol, "_Z", 2) ? demangle(symbol, NULL, NULL, &status) : NULL;
    const char *text = demangled ? stinti_skip_result_type(demangled) : symbol;
    size_t length = demangled ? stinti_length_of_name(text) : strcspn(text, ".");
    *label = demangled ? stinti_copy_text(arena, text, strlen(text)) : symbol;
    *name = text[length] ? stinti_copy_text(arena, text, length) : *label;
    free(demangled);
    return *label && *name;
}

#endif
