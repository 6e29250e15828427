/* What FreeBSD has beyond POSIX, under private names, because _POSIX_C_SOURCE hides it. */
#ifndef STINTI_OS_POSIX_FREEBSD_H
#define STINTI_OS_POSIX_FREEBSD_H

#include "call.h"

#ifdef __FreeBSD__

#include <time.h>
#include <unistd.h>

enum {
    STINTI_MAP_ANON = 0x1000,
    STINTI_RTLD_NOLOAD_NODELETE = 0x3000,
    STINTI_STEADY_CLOCK = CLOCK_MONOTONIC,
    STINTI_MAX_RESIDENT_UNIT = 1024,
    STINTI_SIGTRAP = 5,
    STINTI_SIGXCPU = 24,
    STINTI_SIGXFSZ = 25,
    STINTI_SA_ONSTACK = 1,
    STINTI_SA_RESETHAND = 4,
    STINTI_SA_SIGINFO = 0x40,
    STINTI_SS_ONSTACK = 1,
    STINTI_SS_DISABLE = 4,
    STINTI_CTL_KERN = 1,
    STINTI_KERN_PROC = 14,
    STINTI_KERN_PROC_PID = 1
};

#define STINTI_SA_SIGACTION __sigaction_u.__sa_sigaction

typedef struct {
    void *ss_sp;
    size_t ss_size;
    int ss_flags;
} stinti_signal_stack;

/* kinfo_proc, whose layout FreeBSD promises to keep. */
typedef struct {
    uint64_t first[32];
    int64_t mapped, resident_pages;
    uint64_t rest[102];
} stinti_process_info;

STINTI_LIBC int stinti_libc_sigaltstack(const void *stack, void *previous) __asm__("sigaltstack");
STINTI_LIBC int stinti_libc_sysctl(const int *name, unsigned length, void *result, size_t *size,
                                   const void *value, size_t value_size) __asm__("sysctl");

STINTI_INLINE int stinti_os_read_sizes(stinti_os_sizes *sizes) {
    const int name[] = {STINTI_CTL_KERN, STINTI_KERN_PROC, STINTI_KERN_PROC_PID, getpid()};
    stinti_process_info process;
    size_t size = sizeof process;
    stinti_call call = stinti_call_begin();
    int64_t page_size = sysconf(_SC_PAGESIZE);
    int error =
        stinti_call_end(call, stinti_libc_sysctl(name, STINTI_COUNT_OF(name), &process, &size, NULL, 0));
    if (error || size != sizeof process) return error ? error : EINVAL;
    sizes->resident = process.resident_pages * page_size;
    sizes->mapped = process.mapped;
    return 0;
}

#endif

#endif
