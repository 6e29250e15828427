/* The stubs through which a module calls the functions of others. No symbol names them, but each jumps
 * through a slot, and the slot's relocation says what will be in it. */
#ifndef STINTI_SYMBOLS_STUBS_H
#define STINTI_SYMBOLS_STUBS_H

#include "table.h"

/* An optional endbr64 and bnd, then `jmp *slot(%rip)`. */
STINTI_LOCAL uint64_t stinti_slot_of_x86_stub(stinti_bytes code, uint64_t start) {
    size_t at = stinti_same_bytes(stinti_slice(code, 0, 4), stinti_bytes_at("\xf3\x0f\x1e\xfa", 4)) ? 4 : 0;
    if (at < code.size && code.data[at] == '\xf2') at++;
    int32_t distance;
    bool is_jump = stinti_read_record(stinti_slice(code, at + 2, 4), 0, &distance, 4) &&
                   !memcmp(code.data + at, "\xff\x25", 2);
    return is_jump ? start + at + 6 + (uint64_t)(int64_t)distance : 0;
}

/* `adrp x16, page`, then `ldr x17, [x16, offset]`. */
STINTI_LOCAL uint64_t stinti_slot_of_arm_stub(stinti_bytes code, uint64_t start) {
    uint32_t words[2];
    stinti_read_record(code, 0, words, sizeof words);
    if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211) return 0;
    uint64_t pages = (words[0] >> 3 & 0x1ffffc) | (words[0] >> 29 & 3), sign = 1 << 20;
    return ((start >> 12) + (pages ^ sign) - sign) * 4096 + (uint64_t)(words[1] >> 10 & 0xfff) * 8;
}

/* The slot of the stub that holds this address, or 0. */
STINTI_LOCAL uint64_t stinti_find_stub(const stinti_elf *elf, uint64_t address, uint64_t *start) {
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got"};
    for (size_t i = 0; i < STINTI_COUNT_OF(names); i++) {
        stinti_elf_section section;
        if (!stinti_elf_find_section(elf, names[i], &section) || address - section.address >= section.size)
            continue;
        uint64_t size = section.entry_size == 8 ? 8 : 16, offset = (address - section.address) / size * size;
        stinti_bytes code = stinti_slice(stinti_elf_contents(elf, &section), offset, size);
        *start = section.address + offset;
        return elf->machine == STINTI_EM_X86_64    ? stinti_slot_of_x86_stub(code, *start)
               : elf->machine == STINTI_EM_AARCH64 ? stinti_slot_of_arm_stub(code, *start)
                                                   : 0;
    }
    return 0;
}

/* The symbol that the stub at this address leads to, or "". */
STINTI_LOCAL const char *stinti_target_of_stub(const stinti_elf *elf, const stinti_function_table *functions,
                                               uint64_t address, uint64_t *start) {
    static const char *const names[] = {".rela.plt", ".rela.dyn"};
    uint64_t slot = stinti_find_stub(elf, address, start);
    for (size_t i = 0; slot && i < STINTI_COUNT_OF(names); i++) {
        stinti_bytes table = stinti_elf_section_named(elf, names[i]);
        stinti_elf_relocation relocation;
        for (uint64_t at = 0; stinti_read_record(table, at, &relocation, sizeof relocation); at++) {
            if (relocation.address != slot) continue;
            stinti_elf_symbols symbols = stinti_elf_find_symbols(elf, STINTI_SHT_DYNSYM);
            stinti_elf_symbol symbol;
            if (relocation.info >> 32)
                return stinti_elf_read_symbol(&symbols, relocation.info >> 32, &symbol);
            /* One of the module's own, which has a version for each processor. */
            const stinti_function *chooser = stinti_function_at(functions, (uint64_t)relocation.addend);
            return chooser ? chooser->symbol : "";
        }
    }
    return "";
}

#endif
