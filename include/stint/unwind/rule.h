/* The step from a frame to its caller. Nearly every row comes down to a rule of three offsets, which needs
 * only the stack and frame pointers and is small enough to cache. The other rows are applied as they are. */
#ifndef STINTI_UNWIND_RULE_H
#define STINTI_UNWIND_RULE_H

#include "expression.h"
#include "row.h"

typedef enum {
    STINTI_RULE_FROM_SP,
    STINTI_RULE_FROM_FP,
    STINTI_RULE_ROW,       /* only the whole row says it */
    STINTI_RULE_OUTERMOST, /* there is no caller */
    STINTI_RULE_SIGNAL,    /* the caller's registers are in a ucontext_t on the stack */
    STINTI_RULE_STUB,      /* no table, but the stack is as the call left it */
    STINTI_RULE_NONE       /* no table */
} stinti_rule_kind;

typedef struct {
    int32_t cfa_offset;
    int16_t return_offset, fp_offset; /* from the CFA; 0 for a value that is still in its register */
    uint8_t kind;
} stinti_rule;

/* The registers that a rule reads and writes. */
typedef struct {
    uintptr_t pc, sp, fp;
} stinti_position;

STINTI_INLINE bool stinti_column_as_offset(const stinti_cfi_row *row, unsigned number, int16_t *offset) {
    *offset = (int16_t)row->operands[number];
    return row->kinds[number] == STINTI_COLUMN_SAME ||
           (row->kinds[number] == STINTI_COLUMN_AT_OFFSET && *offset && *offset == row->operands[number]);
}

STINTI_LOCAL stinti_rule stinti_rule_of(const stinti_fde *fde, const stinti_cfi_row *row) {
    stinti_rule rule = {row->cfa_offset, 0, 0, STINTI_RULE_ROW};
    if (row->kinds[fde->return_column] == STINTI_COLUMN_UNDEFINED) {
        rule.kind = STINTI_RULE_OUTERMOST;
    } else if (!row->cfa_expression && !fde->is_signal_frame &&
               fde->return_column == STINTI_REGISTER_RETURN &&
               row->kinds[STINTI_REGISTER_SP] == STINTI_COLUMN_SAME &&
               stinti_column_as_offset(row, STINTI_REGISTER_RETURN, &rule.return_offset) &&
               stinti_column_as_offset(row, STINTI_REGISTER_FP, &rule.fp_offset)) {
        if (row->cfa_register == STINTI_REGISTER_SP) rule.kind = STINTI_RULE_FROM_SP;
        if (row->cfa_register == STINTI_REGISTER_FP) rule.kind = STINTI_RULE_FROM_FP;
    }
    return rule;
}

/* `link` is the link register, or 0. A failure leaves the position as it was. */
STINTI_ALWAYS_INLINE bool stinti_apply_rule(stinti_rule rule, stinti_memory_reader *memory,
                                            stinti_stack_view stack, uintptr_t link,
                                            stinti_position *position) {
    uintptr_t cfa =
        (rule.kind == STINTI_RULE_FROM_FP ? position->fp : position->sp) + (uintptr_t)rule.cfa_offset;
    uintptr_t pc = link, fp = position->fp;
    if (rule.return_offset ? cfa == position->sp ||
                                 !stinti_read_word(memory, stack, cfa + (uintptr_t)rule.return_offset, &pc)
                           : !link)
        return false;
    if (rule.fp_offset && !stinti_read_word(memory, stack, cfa + (uintptr_t)rule.fp_offset, &fp))
        return false;
    position->pc = stinti_strip_signature(pc);
    position->sp = cfa;
    position->fp = fp;
    return true;
}

/* `table` is at the FDE. */
STINTI_LOCAL bool stinti_recover_register(stinti_cursor table, const stinti_cfi_row *row, unsigned number,
                                          const stinti_frame_state *state, uintptr_t cfa, uintptr_t *value) {
    unsigned kind = row->kinds[number];
    uintptr_t operand = (uintptr_t)row->operands[number];
    switch (kind) {
    case STINTI_COLUMN_SAME:
        return stinti_get_register(state->registers, number, value);
    case STINTI_COLUMN_IN_REGISTER:
        return stinti_get_register(state->registers, operand, value);
    case STINTI_COLUMN_AT_OFFSET:
    case STINTI_COLUMN_IS_OFFSET:
        *value = cfa + operand;
        break;
    case STINTI_COLUMN_AT_EXPRESSION:
    case STINTI_COLUMN_IS_EXPRESSION:
        table.at += operand;
        if (stinti_evaluate(table, state, &cfa, value)) break;
        return false;
    default:
        return false;
    }
    return kind == STINTI_COLUMN_IS_OFFSET || kind == STINTI_COLUMN_IS_EXPRESSION ||
           stinti_read_word(state->memory, state->stack, *value, value);
}

/* Gives every register of the caller that can be told. `table` is at the FDE. */
STINTI_LOCAL bool stinti_apply_row(stinti_cursor table, const stinti_fde *fde, const stinti_cfi_row *row,
                                   const stinti_frame_state *state, stinti_registers *caller) {
    uintptr_t cfa, pc;
    if (row->cfa_expression) {
        stinti_cursor expression = table;
        expression.at += (uintptr_t)row->cfa_expression;
        if (!stinti_evaluate(expression, state, NULL, &cfa)) return false;
    } else {
        if (!stinti_get_register(state->registers, (uint64_t)row->cfa_register, &cfa)) return false;
        cfa += (uintptr_t)row->cfa_offset;
    }
    memset(caller, 0, sizeof *caller);
    for (unsigned i = 0; i < STINTI_REGISTER_COUNT; i++)
        if (stinti_recover_register(table, row, i, state, cfa, &caller->values[i]))
            caller->known |= stinti_register_bit(i);
    if (!stinti_get_register(caller, fde->return_column, &pc)) return false;
    if (row->kinds[STINTI_REGISTER_SP] == STINTI_COLUMN_SAME) caller->values[STINTI_REGISTER_SP] = cfa;
    caller->values[STINTI_REGISTER_PC] = stinti_strip_signature(pc);
    caller->known |= stinti_register_bit(STINTI_REGISTER_PC);
    caller->is_interrupted = fde->is_signal_frame;
    return (caller->known & stinti_register_bit(STINTI_REGISTER_SP)) &&
           (caller->values[STINTI_REGISTER_SP] != state->registers->values[STINTI_REGISTER_SP] ||
            caller->values[STINTI_REGISTER_PC] != state->registers->values[STINTI_REGISTER_PC]);
}

#endif
