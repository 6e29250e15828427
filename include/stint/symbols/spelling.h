/* Turns the linker's name of a function into the programmer's. It is a step apart from the lookup, because a
 * C++ demangler calls malloc, needs much stack, and is not in every process. */
#ifndef STINTI_SYMBOLS_SPELLING_H
#define STINTI_SYMBOLS_SPELLING_H

#include "../base/arena.h"
#include "cpp.h"
#include "rust.h"

#include <stdlib.h>

/* __cxa_demangle */
typedef char *stinti_demangler(const char *symbol, char *buffer, size_t *size, int *status);

typedef struct {
    const char *label;  /* begins with the function's name: "mesh::refine(int) const". NULL without memory */
    size_t name_length; /* of that beginning: "mesh::refine" */
} stinti_spelling;

STINTI_LOCAL stinti_spelling stinti_join_spelling(stinti_arena *arena, const stinti_bytes *parts,
                                                  size_t count, size_t name_length) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++) size += parts[i].size;
    char *at = STINTI_NEW(arena, char, size);
    stinti_spelling spelling = {at, name_length};
    for (size_t i = 0; at && i < count; at += parts[i++].size) memcpy(at, parts[i].data, parts[i].size);
    return spelling;
}

STINTI_INLINE stinti_bytes stinti_bytes_of(const char *text) { return stinti_bytes_at(text, strlen(text)); }

/* "non-virtual thunk to shape::draw()" becomes "shape::draw() [non-virtual thunk]". */
STINTI_LOCAL stinti_spelling stinti_spell_demangled(stinti_arena *arena, const char *text,
                                                    const char *suffix) {
    static const char *const roles[][2] = {{"non-virtual thunk to ", " [non-virtual thunk]"},
                                           {"virtual thunk to ", " [virtual thunk]"},
                                           {"covariant return thunk to ", " [covariant return thunk]"},
                                           {"transaction clone for ", " [transaction clone]"},
                                           {"non-transaction clone for ", " [non-transaction clone]"},
                                           {"TLS init function for ", " [TLS init]"},
                                           {"TLS wrapper function for ", " [TLS wrapper]"},
                                           {"thread-local initialization routine for ", " [TLS init]"},
                                           {"thread-local wrapper routine for ", " [TLS wrapper]"}};
    const char *role = "";
    for (size_t i = 0; !*role && i < STINTI_COUNT_OF(roles); i++) {
        if (*text != *roles[i][0] || strncmp(text, roles[i][0], strlen(roles[i][0])) != 0) continue;
        text += strlen(roles[i][0]);
        role = roles[i][1];
    }
    stinti_cpp_name name = stinti_find_cpp_name(text);
    const char *tag = strstr(name.start, "[abi:");
    while (tag && strchr(tag, ']') != name.parameters - 1) tag = strstr(tag + 1, "[abi:");
    stinti_bytes parts[] = {stinti_bytes_at(name.start, (size_t)(name.end - name.start)),
                            stinti_bytes_of(suffix), stinti_bytes_of(role)};
    return stinti_join_spelling(arena, parts, STINTI_COUNT_OF(parts),
                                (size_t)((tag ? tag : name.parameters) - name.start));
}

/* The label is NULL if the symbol is neither Rust's nor one that `demangle` knows. */
STINTI_LOCAL stinti_spelling stinti_spell_mangled(stinti_arena *arena, const char *symbol,
                                                  stinti_demangler *demangle) {
    /* libstdc++ refuses longer ones, since it works on the stack. */
    char room[1025];
    stinti_spelling spelling = {NULL, 0};
    stinti_buffer out = stinti_buffer_on(room, sizeof room, NULL, NULL);
    const char *suffix = stinti_put_rust_path(&out, symbol);
    if (suffix) {
        stinti_bytes parts[] = {stinti_bytes_at(room, out.size), stinti_bytes_of(suffix)};
        return stinti_join_spelling(arena, parts, STINTI_COUNT_OF(parts), out.size);
    }
    size_t length = strcspn(symbol, ".@ ");
    if (!demangle || length >= sizeof room) return spelling;
    memcpy(room, symbol, length);
    room[length] = '\0';
    int status;
    char *text = demangle(room, NULL, NULL, &status);
    if (text) spelling = stinti_spell_demangled(arena, text, symbol + length);
    free(text);
    return spelling;
}

/* gfortran writes "__mesh_MOD_refine", and the names themselves in lower case. Gives the length of "mesh", or
 * 0 for any other symbol. */
STINTI_LOCAL size_t stinti_fortran_module_length(const char *symbol) {
    const char *mark = strncmp(symbol, "__", 2) ? NULL : strstr(symbol + 2, "_MOD_");
    return mark && symbol[2] >= 'a' && symbol[2] <= 'z' && mark[5] ? (size_t)(mark - symbol - 2) : 0;
}

/* flang writes a capital before each name: "_QMmeshFrefinePsplit" has a module, a host and the procedure. The
 * label is NULL for any other symbol. */
STINTI_LOCAL stinti_spelling stinti_spell_flang(stinti_arena *arena, const char *symbol) {
    char room[512];
    stinti_spelling spelling = {NULL, 0};
    stinti_buffer out = stinti_buffer_on(room, sizeof room, NULL, NULL);
    const char *at = symbol + 2;
    bool is_whole = !strncmp(at, "Qmain", 5);
    if (is_whole) stinti_put(&out, "MAIN"), at += 5;
    for (size_t length; !is_whole && *at && strchr("MSFBP", *at); at += 1 + length) {
        length = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_$");
        is_whole = *at == 'P' && length;
        if (!length || *at == 'B') continue; /* the main program, or a block's number */
        stinti_put(&out, out.size ? "::" : "");
        stinti_put_bytes(&out, at + 1, length);
    }
    if (!is_whole || !strchr(".@ ", *at)) return spelling;
    stinti_bytes parts[] = {stinti_bytes_at(room, out.size), stinti_bytes_of(at)};
    return stinti_join_spelling(arena, parts, STINTI_COUNT_OF(parts), out.size);
}

/* Text that is no symbol of C++, Rust or a Fortran module stays as it is, so spelling twice does no harm.
 * With a `demangle` of NULL, C++ stays too, and malloc is not called. */
STINTI_LOCAL stinti_spelling stinti_spell(stinti_arena *arena, const char *symbol,
                                          stinti_demangler *demangle) {
    if (!strncmp(symbol, "_Z", 2) || !strncmp(symbol, "_Q", 2)) {
        stinti_spelling spelling = symbol[1] == 'Q' ? stinti_spell_flang(arena, symbol)
                                                    : stinti_spell_mangled(arena, symbol, demangle);
        if (spelling.label) return spelling;
    }
    size_t module = stinti_fortran_module_length(symbol);
    stinti_bytes parts[] = {stinti_bytes_of(""), stinti_bytes_of(""), stinti_bytes_of(symbol)};
    if (module) {
        parts[0] = stinti_bytes_at(symbol + 2, module);
        parts[1] = stinti_bytes_of("::");
        parts[2] = stinti_bytes_of(symbol + 2 + module + strlen("_MOD_"));
    }
    return stinti_join_spelling(arena, parts, STINTI_COUNT_OF(parts),
                                parts[0].size + parts[1].size + strcspn(parts[2].data, ".@"));
}

#endif
