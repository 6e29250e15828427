/* A clock that moves only with the scheduler's tick, every 1 to 10 ms, and is cheap to read. */
#ifndef STINTI_OS_COARSE_CLOCK_H
#define STINTI_OS_COARSE_CLOCK_H

#include "os.h"

#include <time.h>

STINTI_LIBC int stinti_os_read_clock(int clock, void *time) __asm__("clock_gettime");

#ifdef __linux__
#define STINTI_OS_COARSE_CLOCK 6 /* strict C hides its name */
#elif defined(CLOCK_MONOTONIC_COARSE)
#define STINTI_OS_COARSE_CLOCK CLOCK_MONOTONIC_COARSE
#else
#define STINTI_OS_COARSE_CLOCK CLOCK_MONOTONIC
#endif

/* In nanoseconds. */
STINTI_ALWAYS_INLINE int64_t stinti_os_coarse_time(void) {
    struct timespec time = {0, 0};
    stinti_os_read_clock(STINTI_OS_COARSE_CLOCK, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

#endif
