/* A clock that moves only with the scheduler's tick, every 1 to 10 ms, and costs next to nothing to read. */
#ifndef STINTI_OS_COARSE_CLOCK_H
#define STINTI_OS_COARSE_CLOCK_H

#include "os.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) int
    stinti_os_read_clock(int clock, void *time) __asm__("clock_gettime");

#ifdef __linux__
#define STINTI_OS_COARSE_CLOCK 6 /* strict C hides its name */
#elif defined(CLOCK_MONOTONIC_COARSE)
#define STINTI_OS_COARSE_CLOCK CLOCK_MONOTONIC_COARSE
#else
#define STINTI_OS_COARSE_CLOCK CLOCK_MONOTONIC
#endif

/* Its seconds and nanoseconds, in the page that Linux shares with each process; or NULL. */
static const volatile int64_t *stinti_os_shared_time STINTI_UNUSED;

STINTI_HOT int64_t stinti_os_ask_coarse_time(void) {
    struct timespec time = {0, 0};
    stinti_os_read_clock(STINTI_OS_COARSE_CLOCK, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* In nanoseconds. It can be a second off while the kernel is changing it. */
STINTI_ALWAYS_INLINE int64_t stinti_os_coarse_time(void) {
    const volatile int64_t *time = STINTI_PEEK(stinti_os_shared_time);
    return STINTI_LIKELY(time) ? time[0] * 1000000000 + time[1] : stinti_os_ask_coarse_time();
}

/* Asking costs half as much as reading the cycle counter. The page's layout is the kernel's own business, so
 * the clock is recognised by its value. This calls malloc and may change errno. */
STINTI_LOCAL void stinti_os_find_coarse_clock(void) {
    const volatile int64_t *page = NULL;
    char line[256];
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps && !page && fgets(line, sizeof line, maps))
        if (strstr(line, " [vvar]\n") && strstr(line, " r--p 00000000 00:00 0 "))
            page = (const volatile int64_t *)(uintptr_t)strtoull(line, NULL, 16);
    if (maps) fclose(maps);
    for (int attempt = 0; page && attempt < 3 && !stinti_os_shared_time; attempt++) {
        int64_t now = stinti_os_ask_coarse_time();
        for (size_t i = 0; i + 1 < 4096 / sizeof *page; i++)
            if (page[i] == now / 1000000000 && page[i + 1] == now % 1000000000)
                STINTI_POKE(stinti_os_shared_time, page + i);
    }
}

#endif
