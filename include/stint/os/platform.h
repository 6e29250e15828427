/* Chooses the back end. */
#ifndef STINTI_OS_PLATFORM_H
#define STINTI_OS_PLATFORM_H

/* Where libc says what it will declare. */
#if defined(__linux__) && defined(__LP64__)
#include <features.h>
#endif

#if !defined(__GNUC__) || !defined(__LP64__) || !defined(__SIZEOF_INT128__)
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
