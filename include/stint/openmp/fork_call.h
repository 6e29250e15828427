/* OMPT tells only where a section was started from, and inlining, unrolling and tail calls all change that.
 * The section's own function and its place in the source are arguments of clang's call, so we look at those
 * on the way. C cannot pass a variable list of arguments on; other processors do without. */
#ifndef STINTI_OPENMP_FORK_CALL_H
#define STINTI_OPENMP_FORK_CALL_H

#include "library.h"

#ifdef __x86_64__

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

#ifdef __cplusplus
}
#endif

/* No argument is a floating-point number. If clang saw this as a function, it would drop the arguments of the
 * calls in the same file. Link-time optimisation joins the assembly of several files. */
__asm__(".ifndef stinti_has_fork_call\n"
        ".set stinti_has_fork_call, 1\n"
        ".pushsection .text\n"
        ".weak __kmpc_fork_call\n"
        ".type __kmpc_fork_call, @function\n"
        "__kmpc_fork_call:\n"
        ".cfi_startproc\n"
        "endbr64\n"
        ".irp name, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "push %\\name\n"
        ".cfi_adjust_cfa_offset 8\n"
        ".endr\n"
        "mov 56(%rsp), %rsi\n"
        "call stinti_before_fork_call\n"
        "mov %rax, %r11\n"
        ".irp name, rax, r9, r8, rcx, rdx, rsi, rdi\n"
        "pop %\\name\n"
        ".cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "jmp *%r11\n"
        ".cfi_endproc\n"
        ".size __kmpc_fork_call, . - __kmpc_fork_call\n"
        ".popsection\n"
        ".endif");

#endif

#endif
