/* The registers of one frame. Each architecture's file defines the same names. */
#ifndef STINTI_UNWIND_REGISTERS_H
#define STINTI_UNWIND_REGISTERS_H

#include "aarch64.h"
#include "view.h"
#include "x86_64.h"

typedef struct {
    uintptr_t values[STINTI_REGISTER_COUNT];
    uint64_t known;      /* a bit for each value */
    bool is_interrupted; /* the program counter is the next instruction to run, and not a return address */
} stinti_registers;

STINTI_ALWAYS_INLINE uint64_t stinti_register_bit(uint64_t number) {
    return number < STINTI_REGISTER_COUNT ? UINT64_C(1) << number : 0;
}

STINTI_INLINE bool stinti_get_register(const stinti_registers *registers, uint64_t number, uintptr_t *value) {
    if (!(registers->known & stinti_register_bit(number))) return false;
    *value = registers->values[number];
    return true;
}

/* Takes the registers from the ucontext_t at `context`. */
STINTI_LOCAL bool stinti_read_context(stinti_memory_reader *memory, stinti_stack_view direct,
                                      uintptr_t context, stinti_registers *registers) {
    for (unsigned i = 0; i < STINTI_REGISTER_COUNT; i++)
        if (!stinti_read_word(memory, direct, context + stinti_context_offset(i), &registers->values[i]))
            return false;
    registers->known = (UINT64_C(1) << STINTI_REGISTER_COUNT) - 1;
    registers->is_interrupted = true;
    return true;
}

#endif
