/* A libFuzzer target (tests/fuzz/fuzz.sh): the input is a segment that starts with .eh_frame_hdr. It is also
 * read as a bare .eh_frame. Tables are read directly and by checked copies, which must agree. */
#include "support.h"

#include <stint/modules/links.h>
#include <stint/unwind/rule.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

size_t rows_applied;

/* Gives the caller's program counter, or 0. */
static uintptr_t step(stinti_memory_reader *table_memory, const stinti_unwind_tables *tables,
                      uintptr_t address) {
    static uintptr_t words[512];
    stinti_fde fde;
    stinti_cfi_row row;
    if (!stinti_find_fde(table_memory, tables, address, &fde) ||
        !stinti_find_row(table_memory, &fde, address, &row))
        return 0;
    CHECK(stinti_range_has(fde.code, address));

    stinti_registers registers = {{0}, (UINT64_C(1) << STINTI_REGISTER_COUNT) - 1, true}, caller;
    for (size_t i = 0; i < STINTI_COUNT_OF(words); i++) words[i] = (uintptr_t)&words[i * 7 % 512];
    for (size_t i = 0; i < STINTI_REGISTER_COUNT; i++) registers.values[i] = (uintptr_t)&words[100 + i];
    stinti_frame_state state = {&registers, NULL, {{(uintptr_t)words, sizeof words - 7}, 0}};
    stinti_cursor table = {table_memory, tables->frames, fde.address, false};
    if (!stinti_apply_row(table, &fde, &row, &state, &caller)) return 0;
    rows_applied++;

    /* A rule is only a shorter way to say the same. */
    stinti_rule rule = stinti_rule_of(&fde, &row);
    stinti_position position = {address, registers.values[STINTI_REGISTER_SP],
                                registers.values[STINTI_REGISTER_FP]};
    if (rule.kind <= STINTI_RULE_FROM_FP &&
        stinti_apply_rule(rule, NULL, state.stack, registers.values[STINTI_REGISTER_RETURN], &position)) {
        CHECK_EQUAL(position.pc, caller.values[STINTI_REGISTER_PC]);
        CHECK_EQUAL(position.sp, caller.values[STINTI_REGISTER_SP]);
        CHECK_EQUAL(position.fp, caller.values[STINTI_REGISTER_FP]);
    }
    return caller.values[STINTI_REGISTER_PC];
}

static void step_from_each_function(const stinti_unwind_tables *tables) {
    stinti_memory_reader memory;
    stinti_memory_open(&memory, &stinti_own_target);
    for (size_t i = 0; i < tables->index.size / sizeof(stinti_index_row) && i < 32; i++) {
        stinti_index_row row;
        memcpy(&row, (const char *)tables->index.start + i * sizeof row, sizeof row);
        for (uintptr_t offset = 0; offset < 300; offset = offset * 4 + 1) {
            uintptr_t address = tables->base + (uintptr_t)row.function + offset,
                      pc = step(NULL, tables, address);
            if (i % 8 == 0 && offset == 21) CHECK_EQUAL(step(&memory, tables, address), pc);
        }
    }
    stinti_memory_close(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    stinti_unwind_tables tables = {{(uintptr_t)data, size}, {0, 0}, 0, false};
    stinti_cursor header = {NULL, tables.frames, tables.frames.start, false};
    uintptr_t frames = stinti_read_index(header, &tables);
    step_from_each_function(&tables);

    if (stinti_range_has(tables.frames, frames))
        tables.frames = (stinti_range){frames, (uintptr_t)data + size - frames};
    stinti_arena arena = stinti_arena_on(&stinti_os_pages);
    stinti_build_index(&arena, NULL, &tables);
    for (size_t i = 1; i < tables.index.size / sizeof(stinti_index_row) && !arena.exhausted; i++) {
        const stinti_index_row *rows = (const stinti_index_row *)tables.index.start;
        CHECK(rows[i - 1].function <= rows[i].function);
    }
    step_from_each_function(&tables);
    stinti_arena_release(&arena);
    return 0;
}
