/* OMPT tells only where a section was started from, and inlining, unrolling and tail calls all change that.
 * The section's own function and its place in the source are arguments of clang's call, so we look at those
 * on the way. C cannot pass a variable list of arguments on; other processors do without. */
#ifndef STINTI_OPENMP_FORK_CALL_H
#define STINTI_OPENMP_FORK_CALL_H

#include "library.h"

#if defined(__x86_64__) && ((defined(__clang__) && __clang_major__ >= 13) || __GNUC__ >= 11)

#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define STINTI_STACK_MOVES(bytes) ".cfi_adjust_cfa_offset " #bytes "\n"
#else
#define STINTI_STACK_MOVES(bytes) ""
#endif

/* ident_t */
typedef struct {
    int32_t flags[4];
    const char *source;
} stinti_llvm_location;

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, used, visibility("hidden"), no_instrument_function)) stinti_omp_function *
stinti_before_fork_call(const stinti_llvm_location *location, uintptr_t return_address, uintptr_t body);
__attribute__((weak, visibility("default"))) void stinti_fork_call(void) __asm__("__kmpc_fork_call");

/* Gives libomp's own function. */
stinti_omp_function *stinti_before_fork_call(const stinti_llvm_location *location, uintptr_t return_address,
                                             uintptr_t body) {
    const stinti_omp_library *library = stinti_library_for(STINTI_LLVM_CALLS, body);
    stinti_omp_site *site = stinti_forwarded_site = stinti_omp_site_at(body);
    if (site && !STINTI_PEEK(site->source)) {
        STINTI_POKE(site->return_address, return_address);
        STINTI_STORE(site->source, location && location->source ? location->source : "");
    }
    return library->next___kmpc_fork_call;
}

/* No argument is a floating-point number. */
__attribute__((naked, used, no_instrument_function, no_stack_protector, no_profile_instrument_function)) void
stinti_fork_call(void) {
    __asm__(
        ".irp name, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "    push %\\name\n" STINTI_STACK_MOVES(8) ".endr\n"
                                                   "mov 56(%rsp), %rsi\n"
                                                   "call stinti_before_fork_call\n"
                                                   "mov %rax, %r11\n"
                                                   ".irp name, rax, r9, r8, rcx, rdx, rsi, rdi\n"
                                                   "    pop %\\name\n" STINTI_STACK_MOVES(-8) ".endr\n"
                                                                                              "jmp *%r11");
}

#ifdef __cplusplus
}
#endif

#endif

#endif
