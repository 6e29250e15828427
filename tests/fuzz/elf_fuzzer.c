/* Whatever the bytes, reading them as an ELF file, naming its addresses and spelling the names stays within
 * them. Without libFuzzer, it damages the files that are named, from a fixed seed. */
#include "support.h"

#include <stint/symbols/lookup.h>
#include <stint/symbols/spelling.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t functions_seen;

/* Makes any text stand for what a demangler wrote. */
static char *echo(const char *symbol, char *buffer STINTI_UNUSED, size_t *size STINTI_UNUSED, int *status) {
    *status = 0;
    char *text = strdup(symbol + 2);
    for (char *at = text; at && (at = strchr(at, '_'));) *at = ' ';
    return text;
}

static void check_inside(stinti_bytes part, stinti_bytes whole) {
    CHECK(!part.size || (part.data >= whole.data && part.data + part.size <= whole.data + whole.size));
}

static void check_name(const stinti_module_names *names, stinti_arena *arena, uint64_t address) {
    const char *symbol = stinti_name_address(names, arena, address).symbol;
    CHECK(symbol && *symbol);
    stinti_spelling spelling = stinti_spell(arena, symbol, echo);
    CHECK(spelling.name_length <= strlen(spelling.label));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    stinti_arena arena = stinti_arena_on(&stinti_os_pages);
    stinti_bytes bytes = stinti_bytes_at(data, size);
    stinti_module_names names = {.path = "fuzzed", .file = stinti_elf_open(bytes)};
    check_inside(stinti_elf_build_id(&names.file), bytes);
    uint32_t checksum;
    const char *link = stinti_elf_debug_link(&names.file, &checksum);
    if (link) check_inside(stinti_bytes_of(link), bytes);
    stinti_elf_symbols symbols = stinti_elf_find_symbols(&names.file, STINTI_SHT_SYMTAB);
    if (!symbols.count) symbols = stinti_elf_find_symbols(&names.file, STINTI_SHT_DYNSYM);
    names.functions = stinti_list_functions(&arena, &symbols);
    functions_seen += names.functions.count;
    for (size_t i = 0; i < names.functions.count && i < 64; i++) {
        const stinti_function *function = &names.functions.items[i];
        CHECK(!i || function[-1].start < function->start);
        CHECK(stinti_function_at(&names.functions, function->start) == function);
        check_name(&names, &arena, function->start);
        check_name(&names, &arena, function->start + function->size);
    }
    stinti_elf_section section;
    for (size_t i = 0; i < 64 && stinti_elf_read_section(&names.file, i, &section); i++) {
        check_inside(stinti_elf_contents(&names.file, &section), bytes);
        check_name(&names, &arena, section.address + section.size / 2);
    }
    stinti_arena_release(&arena);
    return 0;
}

#ifndef WITH_LIBFUZZER

/* Most of a file is padding, so damage goes to the headers and to the sections' contents. */
static size_t choose_place(const stinti_elf *elf) {
    stinti_elf_section section;
    stinti_elf_read_section(elf, random_below(elf->sections.size / sizeof section), &section);
    stinti_bytes parts[] = {stinti_slice(elf->bytes, 0, sizeof(stinti_elf_header)), elf->segments,
                            elf->sections, stinti_elf_contents(elf, &section)};
    stinti_bytes part = parts[random_below(STINTI_COUNT_OF(parts))];
    return part.size ? (size_t)(part.data - elf->bytes.data) + random_below(part.size) : 0;
}

int main(int argc, char **argv) {
    enum { rounds = 2000 };
    CHECK(argc > 1);
    seed_random(0);
    for (int i = 1; i < argc; i++) {
        stinti_elf good = stinti_map_elf(argv[i]);
        CHECK(good.sections.size);
        /* The bytes end where memory does, so that a read past them faults without a sanitizer too. */
        size_t guard = 64 << 10, room = (good.bytes.size / guard + 1) * guard;
        uint8_t *memory = stinti_os_map(room + guard);
        CHECK(memory);
        stinti_os_forbid(memory + room, guard);
        functions_seen = 0;
        for (int round = 0; round < rounds; round++) {
            size_t size = round % 16 ? good.bytes.size : 1 + random_below(good.bytes.size);
            uint8_t *bad = memory + room - size;
            memcpy(bad, good.bytes.data, size);
            for (int left = 1 << round % 6; left; left--) {
                size_t at = choose_place(&good), length = random_below(4) ? 1 : 8;
                if (at + length <= size)
                    memset(bad + at, random_below(2) ? (uint8_t)random_bits() : 0xff, length);
            }
            failure_context = format_text("%s, round %d", argv[i], round);
            LLVMFuzzerTestOneInput(bad, size);
        }
        CHECK(functions_seen > rounds); /* the damage has left something to read */
    }
    return 0;
}

#endif
