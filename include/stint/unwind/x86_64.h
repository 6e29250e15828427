/* What the unwinder knows of x86-64. Registers have their DWARF numbers. */
#ifndef STINTI_UNWIND_X86_64_H
#define STINTI_UNWIND_X86_64_H

#include "../base/compiler.h"

#ifdef __x86_64__

enum {
    STINTI_REGISTER_FP = 6,
    STINTI_REGISTER_SP = 7,
    STINTI_REGISTER_PC = 16,
    STINTI_REGISTER_RETURN = 16, /* the usual column of the return address */
    STINTI_REGISTER_COUNT = 17,
    STINTI_INSTRUCTION_ALIGNMENT = 1,
    STINTI_CALL_PUSHES = 8,
    STINTI_SIGNAL_CONTEXT_OFFSET = 0, /* from the stack pointer, once a handler has returned */
    STINTI_SIGNAL_RETURN_SIZE = 9,
    STINTI_LONGEST_CALL = 7,
    STINTI_STUB_SIZE = 7
};

/* mov $15, %rax; syscall */
#define STINTI_SIGNAL_RETURN_CODE "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"

/* Where a ucontext_t keeps a register. */
STINTI_INLINE size_t stinti_context_offset(unsigned number) {
    static const uint8_t places[STINTI_REGISTER_COUNT] = {13, 12, 14, 11, 9, 8, 10, 15, 0,
                                                          1,  2,  3,  4,  5, 6, 7,  16};
    return 40 + 8 * (size_t)places[number];
}

/* Stores the registers that a call preserves, and gives a bit for each. */
STINTI_ALWAYS_INLINE uint64_t stinti_capture_registers(uintptr_t (*values)[STINTI_REGISTER_COUNT]) {
    __asm__ volatile("mov {%%rbx, 24(%1)|[%1 + 24], rbx}\n mov {%%rbp, 48(%1)|[%1 + 48], rbp}\n"
                     "mov {%%rsp, 56(%1)|[%1 + 56], rsp}\n mov {%%r12, 96(%1)|[%1 + 96], r12}\n"
                     "mov {%%r13, 104(%1)|[%1 + 104], r13}\n mov {%%r14, 112(%1)|[%1 + 112], r14}\n"
                     "mov {%%r15, 120(%1)|[%1 + 120], r15}\n lea {0(%%rip), %%rax|rax, [rip]}\n"
                     "mov {%%rax, 128(%1)|[%1 + 128], rax}"
                     : "=m"(*values)
                     : "D"(values)
                     : "rax");
    return 0x1f0c8;
}

STINTI_ALWAYS_INLINE uintptr_t stinti_strip_signature(uintptr_t address) { return address; }

/* Whether this code is about to jump through the GOT. Some linkers give their stubs no table. */
STINTI_INLINE bool stinti_is_in_stub(const unsigned char code[STINTI_STUB_SIZE]) {
    if (!__builtin_memcmp(code, "\xf3\x0f\x1e\xfa", 4)) code += 4; /* endbr64 */
    if (*code == 0xf2) code++;                                     /* bnd */
    return code[0] == 0xff && code[1] == 0x25;
}

/* Whether the code that ends here may be a call: a direct one, or opcode ff /2 with any operand. */
STINTI_INLINE bool stinti_ends_in_call(const unsigned char code[STINTI_LONGEST_CALL]) {
    for (unsigned length = 2; length <= STINTI_LONGEST_CALL; length++) {
        const unsigned char *call = code + STINTI_LONGEST_CALL - length;
        unsigned mode = call[1] >> 6, base = call[1] & 7, needed = mode != 3 && base == 4 ? 3 : 2;
        if (needed == 3 && length > 2) base = call[2] & 7;
        needed += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
        if (call[0] == 0xe8 ? length == 5 : call[0] == 0xff && (call[1] & 0x38) == 0x10 && length == needed)
            return true;
    }
    return false;
}

/* Where the direct call that ends here leads, from its end; 0 for any other code. */
STINTI_INLINE intptr_t stinti_call_distance(const unsigned char code[STINTI_LONGEST_CALL]) {
    int32_t distance;
    __builtin_memcpy(&distance, code + 3, sizeof distance);
    return code[2] == 0xe8 ? distance : 0;
}

#endif

#endif
