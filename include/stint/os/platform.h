/* Chooses the back end, and holds the pieces of it that the fast path needs. */
#ifndef STINTI_OS_PLATFORM_H
#define STINTI_OS_PLATFORM_H

#include "../base/compiler.h"

/* Where libc says what it will declare. */
#if defined(__linux__) && defined(__LP64__)
#include <features.h>
#endif

#if !defined(__LP64__) || !defined(__SIZEOF_INT128__)
#define STINTI_OS_NONE
#elif defined(__linux__) && !defined(__ANDROID__) && !defined(STINT_POSIX) && \
    (defined(__x86_64__) || defined(__aarch64__))
#define STINTI_OS_LINUX
#elif defined(__APPLE__) || defined(__FreeBSD__) || defined(__NetBSD__) || defined(__OpenBSD__) || \
    defined(__DragonFly__)
#define STINTI_OS_POSIX
#elif defined(__linux__) && (defined(_DEFAULT_SOURCE) || defined(_GNU_SOURCE) || defined(_BSD_SOURCE))
#define STINTI_OS_POSIX
#else
#define STINTI_OS_NONE
#endif

/* Whose page faults and context switches the system counts. */
#if defined(STINTI_OS_LINUX) || defined(__FreeBSD__)
#define STINTI_OS_USAGE_SCOPE STINT_THREAD
#else
#define STINTI_OS_USAGE_SCOPE STINT_PROCESS
#endif

/* macOS counts a wait as voluntary only where its BSD half does the waiting. */
#ifdef __APPLE__
#define STINTI_OS_CONFUSES_SWITCHES
#endif

/* The processor's cycle counter, for use where it is readable and trusted. */
STINTI_ALWAYS_INLINE int64_t stinti_os_counter(void) {
#if defined(STINTI_OS_LINUX) && defined(__x86_64__)
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(STINTI_OS_LINUX)
    int64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

/* Tells the running threads apart in one instruction; 0 where the counter is never used. It is read anew each
 * time, because a coroutine may have moved to another thread. */
STINTI_ALWAYS_INLINE uintptr_t stinti_os_thread_pointer(void) {
    uintptr_t pointer = 0;
#if defined(STINTI_OS_LINUX) && defined(__x86_64__)
    __asm__ volatile("mov {%%fs:0, %0|%0, qword ptr fs:[0]}" : "=r"(pointer));
#elif defined(STINTI_OS_LINUX)
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer;
}

STINTI_ALWAYS_INLINE bool stinti_os_is_thread_pointer(uintptr_t pointer) {
#if defined(STINTI_OS_LINUX) && defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__)
    bool is_equal;
    __asm__ volatile("cmp {%%fs:0, %1|%1, qword ptr fs:[0]}" : "=@ccz"(is_equal) : "r"(pointer));
    return is_equal;
#else
    return pointer == stinti_os_thread_pointer();
#endif
}

/* Lets stinti_os_each_anchor find `symbol`, a hidden variable, from any module of the process. Symbols would
 * not do: they do not reach plugins, and are lost to version scripts and stripping. An ELF note is not. */
#ifdef STINTI_OS_LINUX
#define STINTI_OS_ANCHOR(symbol, version, flags)       \
    __asm__(".pushsection .note.stint, \"a\", %note\n" \
            ".balign 4\n"                              \
            ".long 6, 8, " version "\n"                \
            ".asciz \"stint\"\n"                       \
            ".balign 4\n"                              \
            ".hidden " symbol "\n"                     \
            ".long " symbol " - ., " flags "\n"        \
            ".popsection")
#else
#define STINTI_OS_ANCHOR(symbol, version, flags) struct stinti_os_has_no_anchor
#endif

#endif
