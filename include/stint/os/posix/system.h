/* Where the systems that share this back end differ. */
#ifndef STINTI_OS_POSIX_SYSTEM_H
#define STINTI_OS_POSIX_SYSTEM_H

#include "darwin.h"
#include "freebsd.h"

#ifndef __FreeBSD__

#include <signal.h>

#define STINTI_SIGTRAP SIGTRAP
#define STINTI_SIGXCPU SIGXCPU
#define STINTI_SIGXFSZ SIGXFSZ
#define STINTI_SA_ONSTACK SA_ONSTACK
#define STINTI_SA_RESETHAND SA_RESETHAND
#define STINTI_SA_SIGINFO SA_SIGINFO
#define STINTI_SA_SIGACTION sa_sigaction
#define STINTI_SS_ONSTACK SS_ONSTACK
#define STINTI_SS_DISABLE SS_DISABLE
#define stinti_libc_sigaltstack sigaltstack

typedef stack_t stinti_signal_stack;

#endif

#if !defined(__APPLE__) && !defined(__FreeBSD__)

#include <sys/mman.h>
#include <time.h>

enum { STINTI_MAP_ANON = MAP_ANON, STINTI_STEADY_CLOCK = CLOCK_MONOTONIC, STINTI_MAX_RESIDENT_UNIT = 1024 };
#define STINTI_RTLD_NOLOAD_NODELETE (RTLD_NOLOAD | RTLD_NODELETE)

STINTI_INLINE int stinti_os_read_sizes(stinti_os_sizes *sizes STINTI_UNUSED) { return ENOSYS; }

#endif

#endif
