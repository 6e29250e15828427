/* What the unwinder knows of AArch64. Registers have their DWARF numbers. */
#ifndef STINTI_UNWIND_AARCH64_H
#define STINTI_UNWIND_AARCH64_H

#include "../base/compiler.h"

#ifdef __aarch64__

enum {
    STINTI_REGISTER_FP = 29,
    STINTI_REGISTER_SP = 31,
    STINTI_REGISTER_PC = 32,
    STINTI_REGISTER_RETURN = 30, /* the usual column of the return address */
    STINTI_REGISTER_COUNT = 33,
    STINTI_INSTRUCTION_ALIGNMENT = 4,
    STINTI_CALL_PUSHES = 0,
    STINTI_SIGNAL_CONTEXT_OFFSET = 128, /* from the stack pointer, once a handler has returned */
    STINTI_SIGNAL_RETURN_SIZE = 8,
    STINTI_LONGEST_CALL = 4,
    STINTI_STUB_SIZE = 20
};

/* mov x8, #139; svc #0 */
#define STINTI_SIGNAL_RETURN_CODE "\x68\x11\x80\xd2\x01\x00\x00\xd4"

/* Where a ucontext_t keeps a register. */
STINTI_INLINE size_t stinti_context_offset(unsigned number) { return 184 + 8 * (size_t)number; }

/* Stores the registers that a call preserves, and gives a bit for each. */
STINTI_ALWAYS_INLINE uint64_t stinti_capture_registers(uintptr_t (*values)[STINTI_REGISTER_COUNT]) {
    __asm__ volatile("stp x19, x20, [%1, 152]\n stp x21, x22, [%1, 168]\n stp x23, x24, [%1, 184]\n"
                     "stp x25, x26, [%1, 200]\n stp x27, x28, [%1, 216]\n stp x29, x30, [%1, 232]\n"
                     "mov x16, sp\n adr x17, .\n stp x16, x17, [%1, 248]"
                     : "=m"(*values)
                     : "r"(values)
                     : "x16", "x17");
    return UINT64_C(0x1fff80000);
}

/* Takes pointer authentication's signature off a return address. The hint is xpaclri, which leaves an
 * unsigned address alone, and does nothing on a processor that cannot sign. */
STINTI_ALWAYS_INLINE uintptr_t stinti_strip_signature(uintptr_t address) {
    register uintptr_t x30 __asm__("x30") = address;
    __asm__("hint 7" : "+r"(x30));
    return x30;
}

/* Whether this code is about to jump through the GOT. Linkers give their stubs no table. */
STINTI_INLINE bool stinti_is_in_stub(const unsigned char code[STINTI_STUB_SIZE]) {
    for (unsigned i = 0; i < STINTI_STUB_SIZE; i += 4)
        if (!__builtin_memcmp(code + i, "\x20\x02\x1f\xd6", 4)) return true; /* br x17 */
    return false;
}

/* Whether this is bl, or blr with or without authentication. */
STINTI_INLINE bool stinti_ends_in_call(const unsigned char code[STINTI_LONGEST_CALL]) {
    uint32_t instruction;
    __builtin_memcpy(&instruction, code, sizeof instruction);
    return instruction >> 26 == 0x25 || (instruction & 0xfefff000) == 0xd63f0000;
}

/* Where the direct call that ends here leads, from its end; 0 for any other code. */
STINTI_INLINE intptr_t stinti_call_distance(const unsigned char code[STINTI_LONGEST_CALL]) {
    uint32_t instruction;
    __builtin_memcpy(&instruction, code, sizeof instruction);
    return instruction >> 26 == 0x25 ? (int32_t)(instruction << 6) / 16 - 4 : 0;
}

/* The frame pointer usually points at the bottom of the frame. */
STINTI_INLINE uintptr_t stinti_least_frame_size(const unsigned char *code STINTI_UNUSED,
                                                size_t size STINTI_UNUSED) {
    return 0;
}

#endif

#endif
