/* Gives each function of a module a label of its own. */
#ifndef STINTI_CALLS_LABELS_H
#define STINTI_CALLS_LABELS_H

#include "../base/hash.h"
#include "../symbols/lookup.h"
#include "../symbols/spelling.h"

typedef struct {
    uint64_t offset, size;
    const char *label;
    const char *name; /* without parameters, or what tells it from its namesakes */
    const char *source;
    bool is_part;   /* of a function, whose label it shares */
    bool is_shared; /* a weak function or an import: its namesake in another module is the same function */
    bool has_namesake;
    bool is_in_fortran_module;
    uint32_t namesakes; /* so far, while they are being numbered */
} stinti_symbol;

typedef struct {
    stinti_symbol *items; /* by offset */
    size_t count;
    uint32_t *by_label; /* 2 * count + 1 slots, each an index plus one, or 0 */
} stinti_symbols;

STINTI_LOCAL uint32_t *stinti_label_slot(const stinti_symbols *symbols, const char *label) {
    size_t slots = 2 * symbols->count + 1, at = stinti_hash_text(0, label, strlen(label)) % slots;
    while (symbols->by_label[at] && strcmp(symbols->items[symbols->by_label[at] - 1].label, label) != 0)
        at = (at + 1) % slots;
    return &symbols->by_label[at];
}

/* Files the labels anew. Each symbol learns whether it shares its own, and how many before it do. */
STINTI_LOCAL void stinti_find_namesakes(const stinti_symbols *symbols) {
    memset(symbols->by_label, 0, (2 * symbols->count + 1) * sizeof *symbols->by_label);
    for (size_t i = 0; i < symbols->count; i++) {
        stinti_symbol *symbol = &symbols->items[i];
        if (symbol->is_part) continue;
        uint32_t *slot = stinti_label_slot(symbols, symbol->label);
        symbol->has_namesake = *slot;
        symbol->namesakes = *slot ? symbols->items[*slot - 1].namesakes + 1 : 0;
        if (*slot) symbols->items[*slot - 1].has_namesake = true;
        *slot = (uint32_t)i + 1;
    }
}

/* "helper" becomes "helper [parse.c]". */
STINTI_LOCAL void stinti_qualify(stinti_arena *arena, stinti_symbol *symbol, const char *qualifier) {
    stinti_bytes parts[] = {stinti_bytes_of(symbol->label), stinti_bytes_of(" ["), stinti_bytes_of(qualifier),
                            stinti_bytes_of("]")};
    const char *label = stinti_join_spelling(arena, parts, STINTI_COUNT_OF(parts), 0).label;
    if (label) symbol->label = label;
}

/* Namesakes get their source file's name, and where that is not enough a number, in the order of linking. */
STINTI_LOCAL void stinti_tell_namesakes_apart(stinti_arena *arena, const stinti_symbols *symbols) {
    for (int round = 0; round < 2; round++) {
        stinti_find_namesakes(symbols);
        for (stinti_symbol *symbol = symbols->items; symbol < symbols->items + symbols->count; symbol++) {
            if (!round && symbol->has_namesake && *symbol->source)
                stinti_qualify(arena, symbol, symbol->source);
            if (!round || !symbol->namesakes) continue;
            char digits[16];
            stinti_buffer number = stinti_buffer_on(digits, sizeof digits, NULL, NULL);
            stinti_put_integer(&number, symbol->namesakes + 1);
            stinti_qualify(arena, symbol, stinti_buffer_text(&number));
        }
    }
    stinti_find_namesakes(symbols);
}

/* False without memory. */
STINTI_LOCAL bool stinti_label_function(stinti_arena *arena, stinti_arena *scratch, stinti_symbol *symbol,
                                        const stinti_function *function, stinti_demangler *demangle) {
    const char *text = stinti_copy_symbol(scratch, function->symbol, "");
    if (!text) return false;
    stinti_spelling spelling = stinti_spell(arena, text, demangle);
    if (!spelling.label) return false;
    symbol->offset = function->start;
    symbol->size = function->size;
    symbol->label = symbol->name = spelling.label;
    if (spelling.label[spelling.name_length])
        symbol->name = stinti_copy_text(arena, spelling.label, spelling.name_length);
    symbol->source = stinti_base_name(function->source);
    symbol->is_in_fortran_module = stinti_fortran_module_length(text);
    symbol->is_part = function->symbol[stinti_length_before_part(function->symbol)];
    symbol->is_shared = function->binding == STINTI_STB_WEAK || function->is_import;
    return symbol->name;
}

/* All are spelled now, because the demangler calls malloc, and a function's first call may come from a
 * signal handler or from inside the allocator. Empty without memory. */
STINTI_LOCAL stinti_symbols stinti_label_functions(stinti_arena *arena, stinti_arena *scratch,
                                                   const stinti_function_table *functions,
                                                   stinti_demangler *demangle) {
    stinti_symbols symbols = {STINTI_NEW(arena, stinti_symbol, functions->count), functions->count,
                              STINTI_NEW(arena, uint32_t, 2 * functions->count + 1)};
    if (!symbols.items || !symbols.by_label) symbols.count = 0;
    for (size_t i = 0; i < symbols.count; i++)
        if (!stinti_label_function(arena, scratch, &symbols.items[i], &functions->items[i], demangle))
            symbols.count = 0;
    if (symbols.count) stinti_tell_namesakes_apart(arena, &symbols);
    return symbols;
}

/* The function that starts at this offset, or NULL. */
STINTI_LOCAL const stinti_symbol *stinti_symbol_at(const stinti_symbols *symbols, uint64_t offset) {
    size_t low = 0;
    for (size_t high = symbols->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (symbols->items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < symbols->count && symbols->items[low].offset == offset ? &symbols->items[low] : NULL;
}

#endif
