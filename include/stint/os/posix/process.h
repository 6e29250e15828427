/* What POSIX can say of a process. It lacks resident size now, per-thread usage, I/O and events. */
#ifndef STINTI_OS_POSIX_PROCESS_H
#define STINTI_OS_POSIX_PROCESS_H

#include "call.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define STINTI_MAX_RESIDENT_UNIT 1
#else
#define STINTI_MAX_RESIDENT_UNIT 1024
#endif

STINTI_LOCAL void *stinti_os_map(size_t size) {
    stinti_call call = stinti_call_begin();
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    stinti_call_end(call, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

STINTI_LOCAL void stinti_os_unmap(void *memory, size_t size) {
    stinti_call call = stinti_call_begin();
    stinti_call_end(call, munmap(memory, size));
}

STINTI_LOCAL void stinti_os_forbid(void *memory, size_t size) {
    stinti_call call = stinti_call_begin();
    stinti_call_end(call, mprotect(memory, size, PROT_NONE));
}

STINTI_LOCAL int64_t stinti_read_clock(clockid_t clock) {
    struct timespec time;
    int saved = errno, failed = clock_gettime(clock, &time);
    errno = saved;
    return failed ? STINT_UNAVAILABLE : (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

STINTI_LOCAL int64_t stinti_os_now(void) { return stinti_read_clock(CLOCK_MONOTONIC); }
STINTI_LOCAL int64_t stinti_os_real_time(void) { return stinti_read_clock(CLOCK_REALTIME); }
STINTI_LOCAL int64_t stinti_os_thread_cpu_time(void) { return stinti_read_clock(CLOCK_THREAD_CPUTIME_ID); }
STINTI_LOCAL int stinti_os_ask_about_counter(bool *is_trusted STINTI_UNUSED) { return ENOSYS; }
STINTI_LOCAL bool stinti_os_counter_is_readable(void) { return false; }

STINTI_INLINE int stinti_os_read_usage(stint_scope scope, stinti_os_usage *usage) {
    struct rusage raw;
    if (scope == STINT_THREAD) return ENOSYS;
    stinti_call call = stinti_call_begin();
    int error = stinti_call_end(call, getrusage(RUSAGE_SELF, &raw));
    if (error) return error;
    memset(usage, 0, sizeof *usage);
    usage->user = ((int64_t)raw.ru_utime.tv_sec * 1000000 + raw.ru_utime.tv_usec) * 1000;
    usage->system = ((int64_t)raw.ru_stime.tv_sec * 1000000 + raw.ru_stime.tv_usec) * 1000;
    usage->max_resident = (int64_t)raw.ru_maxrss * STINTI_MAX_RESIDENT_UNIT;
    return 0;
}

STINTI_INLINE int stinti_os_read_sizes(stinti_os_sizes *sizes STINTI_UNUSED) { return ENOSYS; }
STINTI_LOCAL int stinti_os_read_residency(stinti_os_residency *residency STINTI_UNUSED) { return ENOSYS; }
STINTI_LOCAL int stinti_os_read_io(stinti_os_io *io STINTI_UNUSED) { return ENOSYS; }
STINTI_LOCAL int stinti_os_reset_peak(void) { return ENOSYS; }
STINTI_LOCAL int stinti_os_bequeath_peak(void) { return ENOSYS; }

STINTI_LOCAL int stinti_os_open_event(stinti_os_event_kind kind STINTI_UNUSED,
                                      stinti_os_event *event STINTI_UNUSED) {
    return ENOSYS;
}

STINTI_LOCAL int stinti_os_read_event(const stinti_os_event *event STINTI_UNUSED,
                                      stinti_os_event_reading *reading STINTI_UNUSED) {
    return ENOSYS;
}

STINTI_LOCAL void stinti_os_close_event(stinti_os_event *event STINTI_UNUSED) {}

STINTI_LOCAL int64_t stinti_os_pid(void) { return getpid(); }

STINTI_LOCAL void stinti_os_put_host(stinti_buffer *out) {
    struct utsname names;
    stinti_call call = stinti_call_begin();
    if (!stinti_call_end(call, uname(&names))) stinti_put(out, names.nodename);
}

STINTI_LOCAL void stinti_os_put_command(stinti_buffer *out STINTI_UNUSED) {}
STINTI_LOCAL bool stinti_os_is_privileged(void) { return getuid() != geteuid() || getgid() != getegid(); }
STINTI_LOCAL void stinti_os_after_fork(void) {}

/* POSIX has no wake that is safe in a signal handler, so a sleeper looks again every 10 ms. */
STINTI_LOCAL void stinti_os_wait(uint32_t *word, uint32_t value, int64_t nanoseconds) {
    struct timespec time = {0, (long)stinti_min(nanoseconds, 10000000)};
    stinti_call call = stinti_call_begin();
    stinti_call_end(call, STINTI_LOAD(*word) == value ? nanosleep(&time, NULL) : 0);
}

STINTI_LOCAL void stinti_os_wake(uint32_t *word STINTI_UNUSED) {}

#endif
