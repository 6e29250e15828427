/* Evaluates the DWARF expressions (DWARF 5, section 2.5) that describe PLT stubs, realigned stacks and some
 * assembly. Those have no branches, so none is supported, and every evaluation ends. */
#ifndef STINTI_UNWIND_EXPRESSION_H
#define STINTI_UNWIND_EXPRESSION_H

#include "../modules/cursor.h"
#include "registers.h"

enum {
    STINTI_OP_DEREF = 0x06,
    STINTI_OP_CONST1U = 0x08,
    STINTI_OP_CONST8S = 0x0f,
    STINTI_OP_CONSTU,
    STINTI_OP_CONSTS,
    STINTI_OP_DUP,
    STINTI_OP_DROP,
    STINTI_OP_AND = 0x1a,
    STINTI_OP_MINUS = 0x1c,
    STINTI_OP_MUL = 0x1e,
    STINTI_OP_OR = 0x21,
    STINTI_OP_PLUS,
    STINTI_OP_PLUS_UCONST,
    STINTI_OP_SHL,
    STINTI_OP_SHR,
    STINTI_OP_GE = 0x2a,
    STINTI_OP_LIT0 = 0x30,
    STINTI_OP_LIT31 = 0x4f,
    STINTI_OP_BREG0 = 0x70,
    STINTI_OP_BREG31 = 0x8f,
    STINTI_OP_BREGX = 0x92
};

/* All that a row or an expression can ask about the frame. */
typedef struct {
    const stinti_registers *registers;
    stinti_memory_reader *memory;
    stinti_stack_view stack;
} stinti_frame_state;

STINTI_INLINE bool stinti_combine_operands(unsigned code, uintptr_t *left, uintptr_t right) {
    switch (code) {
    case STINTI_OP_AND:
        *left &= right;
        return true;
    case STINTI_OP_MINUS:
        *left -= right;
        return true;
    case STINTI_OP_MUL:
        *left *= right;
        return true;
    case STINTI_OP_OR:
        *left |= right;
        return true;
    case STINTI_OP_PLUS:
        *left += right;
        return true;
    case STINTI_OP_SHL:
        *left = right < 64 ? *left << right : 0;
        return true;
    case STINTI_OP_SHR:
        *left = right < 64 ? *left >> right : 0;
        return true;
    case STINTI_OP_GE:
        *left = (intptr_t)*left >= (intptr_t)right;
        return true;
    default:
        return false;
    }
}

/* The cursor is at the expression's length. A register's expression starts with the `cfa` on its stack. */
STINTI_NEVER_INLINE bool stinti_evaluate(stinti_cursor cursor, const stinti_frame_state *state,
                                         const uintptr_t *cfa, uintptr_t *result) {
    uintptr_t stack[8];
    size_t depth = 0;
    if (cfa) stack[depth++] = *cfa;
    uint64_t size = stinti_next_leb128(&cursor, false);
    for (uintptr_t start = cursor.at; !cursor.failed && cursor.at - start < size;) {
        unsigned code = stinti_next_byte(&cursor);
        if (depth == STINTI_COUNT_OF(stack)) return false;
        if (code >= STINTI_OP_LIT0 && code <= STINTI_OP_LIT31) {
            stack[depth++] = code - STINTI_OP_LIT0;
        } else if (code >= STINTI_OP_CONST1U && code <= STINTI_OP_CONST8S) {
            stack[depth++] = stinti_next_fixed(&cursor, 1u << (code - STINTI_OP_CONST1U) / 2, code & 1);
        } else if (code == STINTI_OP_CONSTU || code == STINTI_OP_CONSTS) {
            stack[depth++] = stinti_next_leb128(&cursor, code == STINTI_OP_CONSTS);
        } else if ((code >= STINTI_OP_BREG0 && code <= STINTI_OP_BREG31) || code == STINTI_OP_BREGX) {
            uint64_t number =
                code == STINTI_OP_BREGX ? stinti_next_leb128(&cursor, false) : code - STINTI_OP_BREG0;
            if (!stinti_get_register(state->registers, number, &stack[depth])) return false;
            stack[depth++] += stinti_next_leb128(&cursor, true);
        } else if (!depth) {
            return false;
        } else if (code == STINTI_OP_DEREF) {
            if (!stinti_read_word(state->memory, state->stack, stack[depth - 1], &stack[depth - 1]))
                return false;
        } else if (code == STINTI_OP_PLUS_UCONST) {
            stack[depth - 1] += stinti_next_leb128(&cursor, false);
        } else if (code == STINTI_OP_DUP) {
            stack[depth] = stack[depth - 1];
            depth++;
        } else {
            depth--;
            if (code != STINTI_OP_DROP &&
                (!depth || !stinti_combine_operands(code, &stack[depth - 1], stack[depth])))
                return false;
        }
    }
    if (cursor.failed || !depth) return false;
    *result = stack[depth - 1];
    return true;
}

#endif
