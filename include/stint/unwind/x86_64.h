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

/* The bytes of an operand that starts with this ModRM byte. `next` is its SIB byte, if it has one. */
STINTI_INLINE unsigned stinti_operand_size(unsigned modrm, unsigned next) {
    unsigned mode = modrm >> 6, has_sib = mode != 3 && (modrm & 7) == 4, base = (has_sib ? next : modrm) & 7;
    return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

/* Whether the code that ends here may be a call: a direct one, or opcode ff /2 with any operand. */
STINTI_INLINE bool stinti_ends_in_call(const unsigned char code[STINTI_LONGEST_CALL]) {
    for (unsigned length = 2; length <= STINTI_LONGEST_CALL; length++) {
        const unsigned char *call = code + STINTI_LONGEST_CALL - length;
        unsigned needed = 1 + stinti_operand_size(call[1], length > 2 ? call[2] : 0);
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

/* How far below its frame pointer the function that starts with this code puts its stack pointer, at least.
 * It follows the pushes and subtractions up to the first instruction that it does not know. */
STINTI_INLINE uintptr_t stinti_least_frame_size(const unsigned char *code, size_t size) {
    uintptr_t below = 0;
    bool has_frame = false;
    for (const unsigned char *at = code; at + 8 <= code + size;) {
        const unsigned char *opcode = at + (*at >> 4 == 4); /* past a REX prefix */
        int32_t amount = at[3];
        if (!__builtin_memcmp(at, "\xf3\x0f\x1e\xfa", 4)) { /* endbr64 */
            at += 4;
        } else if (*opcode >> 3 == 0x0a) { /* push */
            below += has_frame ? 8 : 0;
            at = opcode + 1;
        } else if (__builtin_memchr("\x89\x8b\x8d\x31\x63", *opcode, 5)) { /* mov, lea, xor, movsxd */
            has_frame |= !__builtin_memcmp(at, "\x48\x89\xe5", 3);
            at = opcode + 1 + stinti_operand_size(opcode[1], opcode[2]);
        } else if (has_frame && at[0] == 0x48 && (at[1] | 2) == 0x83 && at[2] == 0xec) { /* sub $n, %rsp */
            if (at[1] == 0x81) __builtin_memcpy(&amount, at + 3, sizeof amount);
            below += (uintptr_t)amount;
            at += at[1] == 0x81 ? 7 : 4;
        } else if (has_frame && !__builtin_memcmp(at, "\x48\x83\xc4\x80", 4)) { /* add $-128, %rsp */
            below += 128;
            at += 4;
        } else if (*at >> 3 == 0x17 || !__builtin_memcmp(at, "\x48\x83\x0c\x24\x00", 5)) {
            /* mov of 32 bits, or a probe of the stack */
            at += 5;
        } else {
            break;
        }
    }
    return below;
}

#endif

#endif
