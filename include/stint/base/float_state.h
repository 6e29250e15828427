/* The floating-point flags and traps are the program's. Work that stint does in the middle of it, and that
 * may use floating point, runs between these two calls, in a function that is not inlined. */
#ifndef STINTI_BASE_FLOAT_STATE_H
#define STINTI_BASE_FLOAT_STATE_H

#include "compiler.h"

typedef struct {
    uint64_t control, status;
} stinti_float_state;

STINTI_ALWAYS_INLINE void stinti_restore_float_state(stinti_float_state state STINTI_UNUSED) {
#if defined(__x86_64__) && defined(__SSE__)
    __builtin_ia32_ldmxcsr((uint32_t)state.control);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" : : "r"(state.control), "r"(state.status) : "memory");
#endif
}

/* Until it is restored, nothing traps and rounding is to the nearest. */
STINTI_ALWAYS_INLINE stinti_float_state stinti_save_float_state(void) {
    stinti_float_state state = {0, 0}, usual = {0, 0};
#if defined(__x86_64__) && defined(__SSE__)
    enum { flags = 0x3f, nothing_traps = 0x1f80 };
    state.control = __builtin_ia32_stmxcsr();
    usual.control = nothing_traps;
    if ((state.control & ~(uint64_t)flags) == usual.control) return state;
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(state.control), "=r"(state.status) : : "memory");
#endif
    stinti_restore_float_state(usual);
    return state;
}

#endif
