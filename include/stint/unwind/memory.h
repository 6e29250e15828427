/* Reading this process's memory without a fault. One range that is known to stay mapped is read directly.
 * Anything else is copied by the kernel, which answers a bad address with an error. */
#ifndef STINTI_UNWIND_MEMORY_H
#define STINTI_UNWIND_MEMORY_H

#include "../base/range.h"
#include "../os/os.h"

/* The window divides a page, so it is readable either whole or not at all. */
enum { STINTI_WINDOW_SIZE = 256, STINTI_SMALLEST_PAGE = 4096 };

/* Serves one unwinding, from stinti_memory_open to stinti_memory_close. */
typedef struct {
    long thread;       /* 0 until it is needed */
    int pipe[2];       /* -1 until it is needed */
    unsigned refusals; /* how many copies have failed */
    uintptr_t window_start;
    unsigned char window[STINTI_WINDOW_SIZE];
} stinti_memory_reader;

STINTI_ALWAYS_INLINE void stinti_memory_open(stinti_memory_reader *memory) {
    memory->thread = 0;
    memory->pipe[0] = memory->pipe[1] = -1;
    memory->refusals = 0;
    memory->window_start = 1;
}

STINTI_ALWAYS_INLINE void stinti_memory_close(stinti_memory_reader *memory) {
    if (STINTI_LIKELY(memory->pipe[0] < 0)) return;
    stinti_os_close(memory->pipe[0]);
    stinti_os_close(memory->pipe[1]);
}

/* stinti_syscall has no sixth argument, which must be 0 here. */
STINTI_INLINE long stinti_process_vm_readv(long thread, const stinti_range *local,
                                           const stinti_range *remote) {
#ifdef __x86_64__
    register long flags __asm__("r9") = 0, count __asm__("r8") = 1, from __asm__("r10") = (long)remote;
    long result = SYS_process_vm_readv;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(thread), "S"(local), "d"(1L), "r"(from), "r"(count), "r"(flags)
                     : "rcx", "r11", "memory");
#else
    register long x8 __asm__("x8") = SYS_process_vm_readv, result __asm__("x0") = thread,
                     x1 __asm__("x1") = (long)local, x2 __asm__("x2") = 1, x3 __asm__("x3") = (long)remote,
                     x4 __asm__("x4") = 1, x5 __asm__("x5") = 0;
    __asm__ volatile("svc 0"
                     : "+r"(result)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
#endif
    return result;
}

/* A pipe is not kept, because the program may close it or share it with a child. */
STINTI_LOCAL void stinti_open_pipe(stinti_memory_reader *memory) {
    if (STINTI_SYSCALL(SYS_pipe2, memory->pipe, STINTI_O_CLOEXEC | STINTI_O_NONBLOCK) < 0) return;
    for (int i = 0; i < 2; i++) memory->pipe[i] = (int)stinti_move_high(memory->pipe[i]);
}

/* Copies at most a page, which is the least that a pipe holds. The pipe is for emulators, which lack
 * process_vm_readv, and for any process under a seccomp filter, which may be killed for trying it. */
STINTI_HOT bool stinti_memory_copy(stinti_memory_reader *memory, uintptr_t address, void *to, size_t size) {
    long copied = -ENOSYS;
    if (memory->pipe[0] < 0) {
        stinti_range local = {(uintptr_t)to, size}, remote = {address, size};
        if (!memory->thread && !STINTI_SYSCALL(SYS_prctl, STINTI_PR_GET_SECCOMP))
            memory->thread = STINTI_SYSCALL(SYS_gettid, 0);
        if (memory->thread) copied = stinti_process_vm_readv(memory->thread, &local, &remote);
        if (copied < 0 && copied != -EFAULT) stinti_open_pipe(memory);
    }
    if (memory->pipe[0] >= 0) {
        copied = stinti_count_io(STINTI_SYSCALL(SYS_write, memory->pipe[1], address, size), true);
        if (copied > 0)
            copied = stinti_count_io(STINTI_SYSCALL(SYS_read, memory->pipe[0], to, copied), false);
    }
    if (stinti_note_filled(to, copied) == (long)size) return true;
    memory->refusals++;
    return false;
}

/* The copy of the byte at `address`, followed by the rest of its window; or NULL. */
STINTI_INLINE const unsigned char *stinti_memory_view(stinti_memory_reader *memory, uintptr_t address) {
    uintptr_t start = address - address % STINTI_WINDOW_SIZE;
    if (start != memory->window_start) {
        memory->window_start = 1;
        if (!stinti_memory_copy(memory, start, memory->window, STINTI_WINDOW_SIZE)) return NULL;
        memory->window_start = start;
    }
    return memory->window + (address - start);
}

/* Through the window, so that neighbouring reads share a system call. */
STINTI_LOCAL bool stinti_memory_read(stinti_memory_reader *memory, uintptr_t address, void *to, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const unsigned char *byte = stinti_memory_view(memory, address + i);
        if (!byte) return false;
        ((unsigned char *)to)[i] = *byte;
    }
    return true;
}

/* In assembly, because a sanitizer would object to a look into other functions' frames. */
STINTI_ALWAYS_INLINE uintptr_t stinti_load_word(uintptr_t address) {
    uintptr_t word;
#ifdef __x86_64__
    __asm__ volatile("mov {(%1), %0|%0, [%1]}" : "=r"(word) : "r"(address));
#else
    __asm__ volatile("ldr %0, [%1]" : "=r"(word) : "r"(address));
#endif
    return word;
}

/* A word can be loaded from every address in `direct`. With no `memory`, only those are read. */
STINTI_ALWAYS_INLINE bool stinti_read_word(stinti_memory_reader *memory, stinti_range direct,
                                           uintptr_t address, uintptr_t *word) {
    if (STINTI_LIKELY(stinti_range_has(direct, address))) {
        *word = stinti_load_word(address);
        return true;
    }
    return memory && stinti_memory_read(memory, address, word, sizeof *word);
}

#endif
