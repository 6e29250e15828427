/* Runs an FDE's instructions up to an address (DWARF 5, section 6.4). The result is a row: how to find the
 * canonical frame address (CFA), which is the caller's stack pointer, and each of the caller's registers. */
#ifndef STINTI_UNWIND_ROW_H
#define STINTI_UNWIND_ROW_H

#include "../modules/tables.h"
#include "registers.h"

typedef enum {
    STINTI_COLUMN_SAME,
    STINTI_COLUMN_UNDEFINED,
    STINTI_COLUMN_AT_OFFSET, /* from the CFA */
    STINTI_COLUMN_IS_OFFSET,
    STINTI_COLUMN_IN_REGISTER,
    STINTI_COLUMN_AT_EXPRESSION, /* the operand is its distance from the FDE */
    STINTI_COLUMN_IS_EXPRESSION
} stinti_column_kind;

typedef struct {
    int32_t cfa_register, cfa_offset;
    int32_t cfa_expression; /* takes their place unless it is 0 */
    int32_t operands[STINTI_REGISTER_COUNT];
    uint8_t kinds[STINTI_REGISTER_COUNT];
} stinti_cfi_row;

enum {
    STINTI_CFA_NOP,
    STINTI_CFA_SET_LOC,
    STINTI_CFA_ADVANCE_LOC1,
    STINTI_CFA_ADVANCE_LOC2,
    STINTI_CFA_ADVANCE_LOC4,
    STINTI_CFA_OFFSET_EXTENDED,
    STINTI_CFA_RESTORE_EXTENDED,
    STINTI_CFA_UNDEFINED,
    STINTI_CFA_SAME_VALUE,
    STINTI_CFA_REGISTER,
    STINTI_CFA_REMEMBER_STATE,
    STINTI_CFA_RESTORE_STATE,
    STINTI_CFA_DEF_CFA,
    STINTI_CFA_DEF_CFA_REGISTER,
    STINTI_CFA_DEF_CFA_OFFSET,
    STINTI_CFA_DEF_CFA_EXPRESSION,
    STINTI_CFA_EXPRESSION,
    STINTI_CFA_OFFSET_EXTENDED_SF,
    STINTI_CFA_DEF_CFA_SF,
    STINTI_CFA_DEF_CFA_OFFSET_SF,
    STINTI_CFA_VAL_OFFSET,
    STINTI_CFA_VAL_OFFSET_SF,
    STINTI_CFA_VAL_EXPRESSION,
    STINTI_CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    STINTI_CFA_NEGATE_RA_STATE,
    STINTI_CFA_GNU_ARGS_SIZE,
    /* These three hold an operand in their low six bits. */
    STINTI_CFA_ADVANCE_LOC = 0x40,
    STINTI_CFA_OFFSET = 0x80,
    STINTI_CFA_RESTORE = 0xc0
};

typedef struct {
    stinti_cursor cursor;
    const stinti_fde *fde;
    uintptr_t location;
    stinti_cfi_row *row, initial, remembered[4]; /* compilers nest one deep */
    size_t depth;
} stinti_cfi_machine;

STINTI_INLINE int32_t stinti_cfi_narrow(stinti_cfi_machine *machine, uint64_t value) {
    if ((int64_t)value != (int32_t)value) machine->cursor.failed = true;
    return (int32_t)value;
}

STINTI_LOCAL int32_t stinti_cfi_operand(stinti_cfi_machine *machine) {
    return stinti_cfi_narrow(machine, stinti_next_leb128(&machine->cursor, false));
}

STINTI_LOCAL int32_t stinti_cfi_scaled(stinti_cfi_machine *machine, bool is_signed) {
    return stinti_cfi_narrow(machine,
                             stinti_next_leb128(&machine->cursor, is_signed) * machine->fde->data_alignment);
}

STINTI_LOCAL int32_t stinti_cfi_block(stinti_cfi_machine *machine) {
    int32_t distance = stinti_cfi_narrow(machine, machine->cursor.at - machine->fde->address);
    stinti_skip_block(&machine->cursor);
    return distance;
}

/* Runs an instruction about one register. Vector registers and the like are passed over. */
STINTI_LOCAL void stinti_cfi_set_column(stinti_cfi_machine *machine, unsigned code, uint64_t number) {
    bool is_tracked = number < STINTI_REGISTER_COUNT;
    unsigned kind = STINTI_COLUMN_SAME;
    int32_t operand = 0;
    switch (code) {
    case STINTI_CFA_OFFSET_EXTENDED:
    case STINTI_CFA_OFFSET_EXTENDED_SF:
        kind = STINTI_COLUMN_AT_OFFSET;
        operand = stinti_cfi_scaled(machine, code == STINTI_CFA_OFFSET_EXTENDED_SF);
        break;
    case STINTI_CFA_VAL_OFFSET:
    case STINTI_CFA_VAL_OFFSET_SF:
        kind = STINTI_COLUMN_IS_OFFSET;
        operand = stinti_cfi_scaled(machine, code == STINTI_CFA_VAL_OFFSET_SF);
        break;
    case STINTI_CFA_EXPRESSION:
    case STINTI_CFA_VAL_EXPRESSION:
        kind = code == STINTI_CFA_EXPRESSION ? STINTI_COLUMN_AT_EXPRESSION : STINTI_COLUMN_IS_EXPRESSION;
        operand = stinti_cfi_block(machine);
        break;
    case STINTI_CFA_REGISTER:
        kind = STINTI_COLUMN_IN_REGISTER;
        operand = stinti_cfi_operand(machine);
        break;
    case STINTI_CFA_RESTORE_EXTENDED:
        if (!is_tracked) break;
        kind = machine->initial.kinds[number];
        operand = machine->initial.operands[number];
        break;
    case STINTI_CFA_UNDEFINED:
        kind = STINTI_COLUMN_UNDEFINED;
        break;
    case STINTI_CFA_SAME_VALUE:
        break;
    default:
        machine->cursor.failed = true;
    }
    if (!is_tracked) return;
    machine->row->kinds[number] = (uint8_t)kind;
    machine->row->operands[number] = operand;
}

STINTI_LOCAL void stinti_cfi_step(stinti_cfi_machine *machine) {
    stinti_cursor *cursor = &machine->cursor;
    stinti_cfi_row *row = machine->row;
    unsigned code = stinti_next_byte(cursor), low_bits = code & 0x3f;
    switch (code < STINTI_CFA_ADVANCE_LOC ? code : code - low_bits) {
    case STINTI_CFA_ADVANCE_LOC:
        machine->location += low_bits * machine->fde->code_alignment;
        break;
    case STINTI_CFA_ADVANCE_LOC1:
    case STINTI_CFA_ADVANCE_LOC2:
    case STINTI_CFA_ADVANCE_LOC4:
        machine->location += stinti_next_fixed(cursor, 1u << (code - STINTI_CFA_ADVANCE_LOC1), false) *
                             machine->fde->code_alignment;
        break;
    case STINTI_CFA_SET_LOC:
        machine->location = stinti_next_pointer(cursor, machine->fde->encoding);
        break;
    case STINTI_CFA_REMEMBER_STATE:
        if (machine->depth == STINTI_COUNT_OF(machine->remembered))
            cursor->failed = true;
        else
            machine->remembered[machine->depth++] = *row;
        break;
    case STINTI_CFA_RESTORE_STATE:
        if (machine->depth)
            *row = machine->remembered[--machine->depth];
        else
            cursor->failed = true;
        break;
    case STINTI_CFA_DEF_CFA:
    case STINTI_CFA_DEF_CFA_SF:
    case STINTI_CFA_DEF_CFA_REGISTER:
        row->cfa_expression = 0;
        row->cfa_register = stinti_cfi_operand(machine);
        if (code == STINTI_CFA_DEF_CFA) row->cfa_offset = stinti_cfi_operand(machine);
        if (code == STINTI_CFA_DEF_CFA_SF) row->cfa_offset = stinti_cfi_scaled(machine, true);
        break;
    case STINTI_CFA_DEF_CFA_OFFSET:
        row->cfa_offset = stinti_cfi_operand(machine);
        break;
    case STINTI_CFA_DEF_CFA_OFFSET_SF:
        row->cfa_offset = stinti_cfi_scaled(machine, true);
        break;
    case STINTI_CFA_DEF_CFA_EXPRESSION:
        row->cfa_expression = stinti_cfi_block(machine);
        break;
    case STINTI_CFA_GNU_ARGS_SIZE:
        stinti_next_leb128(cursor, false);
        break;
    case STINTI_CFA_NEGATE_RA_STATE: /* every return address is stripped, signed or not */
    case STINTI_CFA_NEGATE_RA_STATE_WITH_PC:
    case STINTI_CFA_NOP:
        break;
    case STINTI_CFA_OFFSET:
        stinti_cfi_set_column(machine, STINTI_CFA_OFFSET_EXTENDED, low_bits);
        break;
    case STINTI_CFA_RESTORE:
        stinti_cfi_set_column(machine, STINTI_CFA_RESTORE_EXTENDED, low_bits);
        break;
    default:
        stinti_cfi_set_column(machine, code, stinti_next_leb128(cursor, false));
    }
}

STINTI_LOCAL void stinti_cfi_run(stinti_cfi_machine *machine, stinti_range instructions, uintptr_t address) {
    stinti_cursor *cursor = &machine->cursor;
    cursor->range = instructions;
    cursor->at = instructions.start;
    while (!cursor->failed && stinti_range_has(instructions, cursor->at) && machine->location <= address)
        stinti_cfi_step(machine);
}

STINTI_NEVER_INLINE bool stinti_find_row(stinti_memory_reader *memory, const stinti_fde *fde,
                                         uintptr_t address, stinti_cfi_row *row) {
    stinti_cfi_machine machine;
    memset(row, 0, sizeof *row);
    row->cfa_register = -1;
    machine.cursor.memory = memory;
    machine.cursor.failed = fde->return_column >= STINTI_REGISTER_COUNT;
    machine.fde = fde;
    machine.location = fde->code.start;
    machine.row = row;
    machine.depth = 0;
    machine.initial = *row;
    stinti_cfi_run(&machine, fde->common_instructions, address);
    machine.initial = *row;
    stinti_cfi_run(&machine, fde->instructions, address);
    return !machine.cursor.failed;
}

#endif
