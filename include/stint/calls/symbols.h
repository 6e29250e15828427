/* Reads the functions of an ELF file, and gives each a label of its own. Nothing in the file is trusted. */
#ifndef STINTI_CALLS_SYMBOLS_H
#define STINTI_CALLS_SYMBOLS_H

#include "../base/hash.h"
#include "spelling.h"

#include <stdlib.h>

typedef struct {
    uint64_t offset, size;
    const char *label;
    const char *name; /* without parameters, or what tells it from its namesakes */
    const char *source;
    uint8_t binding;
    bool is_shared; /* a weak function or an import: its namesake in another module is the same function */
    bool has_namesake;
    uint32_t namesakes; /* so far, while they are being numbered */
} stinti_symbol;

typedef struct {
    stinti_symbol *items; /* by offset */
    size_t count;
    uint32_t *by_label; /* 2 * count + 1 slots, each an index plus one, or 0 */
} stinti_symbols;

/* A symbol table and its strings, both known to lie within the file. */
typedef struct {
    const char *entries, *strings;
    size_t count, strings_size;
} stinti_symbol_table;

STINTI_INLINE bool stinti_image_holds(stinti_os_image image, uint64_t offset, uint64_t size) {
    return offset <= image.size && size <= image.size - offset;
}

/* Copies, because a damaged file may put anything anywhere. */
STINTI_LOCAL bool stinti_read_section(stinti_os_image image, uint64_t index, Elf64_Shdr *section) {
    Elf64_Ehdr header;
    if (!stinti_image_holds(image, 0, sizeof header)) return false;
    memcpy(&header, image.bytes, sizeof header);
    if (index >= header.e_shnum || !stinti_image_holds(image, header.e_shoff, (index + 1) * sizeof *section))
        return false;
    memcpy(section, image.bytes + header.e_shoff + index * sizeof *section, sizeof *section);
    return true;
}

STINTI_LOCAL stinti_symbol_table stinti_find_symbol_table(stinti_os_image image, uint32_t type) {
    stinti_symbol_table table = {NULL, NULL, 0, 0};
    Elf64_Shdr entries, strings;
    for (uint64_t i = 0; !table.count && stinti_read_section(image, i, &entries); i++) {
        if (entries.sh_type != type || !stinti_image_holds(image, entries.sh_offset, entries.sh_size) ||
            !stinti_read_section(image, entries.sh_link, &strings) || !strings.sh_size ||
            !stinti_image_holds(image, strings.sh_offset, strings.sh_size) ||
            image.bytes[strings.sh_offset + strings.sh_size - 1])
            continue;
        table.entries = image.bytes + entries.sh_offset;
        table.count = entries.sh_size / sizeof(Elf64_Sym);
        table.strings = image.bytes + strings.sh_offset;
        table.strings_size = strings.sh_size;
    }
    return table;
}

/* Gives its name. */
STINTI_LOCAL const char *stinti_read_symbol(const stinti_symbol_table *table, size_t index,
                                            Elf64_Sym *entry) {
    memcpy(entry, table->entries + index * sizeof *entry, sizeof *entry);
    return entry->st_name < table->strings_size ? table->strings + entry->st_name : "";
}

STINTI_LOCAL bool stinti_find_dynamic_symbol(stinti_os_image image, const char *name, Elf64_Sym *entry) {
    stinti_symbol_table table = stinti_find_symbol_table(image, SHT_DYNSYM);
    for (size_t i = 0; i < table.count; i++)
        if (!strcmp(stinti_read_symbol(&table, i, entry), name)) return true;
    return false;
}

STINTI_LOCAL bool stinti_imports_hooks(stinti_os_image image) {
    Elf64_Sym entry;
    return stinti_find_dynamic_symbol(image, "__cyg_profile_func_enter", &entry) &&
           entry.st_shndx == SHN_UNDEF;
}

/* Of several names for one address, the one that a programmer would have written comes first. */
STINTI_LOCAL int stinti_compare_symbols(const void *left, const void *right) {
    const stinti_symbol *a = (const stinti_symbol *)left, *b = (const stinti_symbol *)right;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    int order = (a->binding == STB_LOCAL) - (b->binding == STB_LOCAL);
    if (!order) order = (int)strspn(a->label, "_") - (int)strspn(b->label, "_");
    return order ? order : strcmp(a->label, b->label);
}

/* One for each address. Their texts are still the file's. */
STINTI_LOCAL stinti_symbols stinti_list_functions(stinti_arena *arena, const stinti_symbol_table *table) {
    stinti_symbols symbols = {STINTI_NEW(arena, stinti_symbol, table->count), 0, NULL};
    const char *source = "";
    size_t count = 0;
    for (size_t i = 0; symbols.items && i < table->count; i++) {
        Elf64_Sym entry;
        const char *name = stinti_read_symbol(table, i, &entry);
        if (ELF64_ST_TYPE(entry.st_info) == STT_FILE)
            source = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
        if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || !entry.st_value || !*name) continue;
        stinti_symbol *symbol = &symbols.items[count++];
        symbol->offset = entry.st_value;
        symbol->size = entry.st_size;
        symbol->label = name;
        symbol->binding = (uint8_t)ELF64_ST_BIND(entry.st_info);
        symbol->source = symbol->binding == STB_LOCAL ? source : "";
        symbol->is_shared = symbol->binding == STB_WEAK || entry.st_shndx == SHN_UNDEF;
    }
    if (count) qsort(symbols.items, count, sizeof *symbols.items, stinti_compare_symbols);
    for (size_t i = 0; i < count; i++)
        if (!symbols.count || symbols.items[symbols.count - 1].offset != symbols.items[i].offset)
            symbols.items[symbols.count++] = symbols.items[i];
    return symbols;
}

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
        uint32_t *slot = stinti_label_slot(symbols, symbol->label);
        symbol->has_namesake = *slot;
        symbol->namesakes = *slot ? symbols->items[*slot - 1].namesakes + 1 : 0;
        if (*slot) symbols->items[*slot - 1].has_namesake = true;
        *slot = (uint32_t)i + 1;
    }
}

/* "helper" becomes "helper [parse.c]". */
STINTI_LOCAL void stinti_qualify(stinti_arena *arena, stinti_symbol *symbol, const char *qualifier) {
    size_t size = strlen(symbol->label) + strlen(qualifier) + sizeof " []";
    char *label = STINTI_NEW(arena, char, size);
    if (label && snprintf(label, size, "%s [%s]", symbol->label, qualifier) > 0) symbol->label = label;
}

/* Namesakes get their source file's name, and where that is not enough a number, in the order of linking. */
STINTI_LOCAL void stinti_tell_namesakes_apart(stinti_arena *arena, const stinti_symbols *symbols) {
    for (int round = 0; round < 2; round++) {
        stinti_find_namesakes(symbols);
        for (stinti_symbol *symbol = symbols->items; symbol < symbols->items + symbols->count; symbol++) {
            char number[16];
            if (!round && symbol->has_namesake && *symbol->source)
                stinti_qualify(arena, symbol, symbol->source);
            if (round && symbol->namesakes &&
                snprintf(number, sizeof number, "%u", symbol->namesakes + 1) > 0)
                stinti_qualify(arena, symbol, number);
        }
    }
    stinti_find_namesakes(symbols);
}

/* All are demangled now, because the demangler calls malloc, and a function's first call may come from a
 * signal handler or from inside the allocator. Empty without memory. */
STINTI_LOCAL stinti_symbols stinti_read_symbols(stinti_arena *arena, const stinti_symbol_table *table,
                                                stinti_os_demangler *demangle) {
    stinti_symbols symbols = stinti_list_functions(arena, table);
    if (!(symbols.by_label = STINTI_NEW(arena, uint32_t, 2 * symbols.count + 1))) symbols.count = 0;
    for (size_t i = 0; i < symbols.count; i++)
        if (!stinti_spell(arena, &symbols.items[i].label, &symbols.items[i].name, demangle))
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
