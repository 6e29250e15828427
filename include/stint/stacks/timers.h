/* Linux's timers on a thread's CPU clock, and their signal.
 *
 * The signal is SIGURG. By default it is ignored, so it cannot kill a program that resets its handlers or
 * calls exec; few programs use it, and profilers use others. The kernel sends it on the thread's way back to
 * user code, so it interrupts no system call. A timer fires once and is set again by the handler: whoever
 * takes the signal away from us unnoticed gets it once at most. */
#ifndef STINTI_STACKS_TIMERS_H
#define STINTI_STACKS_TIMERS_H

#include "../os/os.h"

enum {
    STINTI_SAMPLE_SIGNAL = 23,
    STINTI_SPARE_SIGNAL = 28, /* see signals.h */
    STINTI_SIG_UNBLOCK = 1,
    STINTI_SI_TIMER = -2
};

/* The start of siginfo_t, for a timer's signal. */
typedef struct {
    int signal, error, code, padding, timer, overruns;
    void *value;
} stinti_timer_signal;

STINTI_INLINE int stinti_thread_id(void) { return (int)STINTI_SYSCALL(SYS_gettid, 0); }

/* As pthread_getcpuclockid makes it. */
STINTI_INLINE int stinti_cpu_clock_of(int thread) { return -8 * thread - 2; }

STINTI_INLINE int64_t stinti_time_by_clock(int clock) {
    stinti_timespec time = {0, 0};
    STINTI_SYSCALL(SYS_clock_gettime, clock, &time);
    return time.seconds * 1000000000 + time.nanoseconds;
}

STINTI_INLINE int64_t stinti_cpu_time_of(int thread) {
    return stinti_time_by_clock(stinti_cpu_clock_of(thread));
}

/* The kernel's ticks that found the thread in user code, in nanoseconds: its CPUCLOCK_VIRT. */
STINTI_INLINE int64_t stinti_user_ticks_of(int thread) {
    return stinti_time_by_clock(stinti_cpu_clock_of(thread) - 1);
}

/* Gives the timer, or an errno value negated. `value` comes back with its signals. */
STINTI_LOCAL int stinti_create_timer(int thread, int signal, void *value) {
    const int to_thread = 4; /* SIGEV_THREAD_ID */
    struct {
        void *value;
        int signal, notify, thread, padding[11];
    } event = {value, signal, to_thread, thread, {0}};
    int timer = 0;
    long result = STINTI_SYSCALL(SYS_timer_create, stinti_cpu_clock_of(thread), &event, &timer);
    return result < 0 ? (int)result : timer;
}

/* A delay of 0 stops it. */
STINTI_LOCAL void stinti_set_timer(int timer, int64_t delay) {
    stinti_timespec setting[2] = {{0, 0}, stinti_timespec_of(delay)};
    if (timer >= 0) STINTI_SYSCALL(SYS_timer_settime, timer, 0, setting, NULL);
}

STINTI_INLINE bool stinti_has_signal(uint64_t mask, int signal) { return mask & stinti_signal_bit(signal); }

STINTI_LOCAL bool stinti_parse_blocked(const char *text, void *is_blocked) {
    static const char key[] = "SigBlk:\t";
    const char *digits = strstr(text, key);
    if (!digits || strlen(digits += sizeof key - 1) < 16) return false;
    uint64_t mask = 0;
    for (int i = 0; i < 16; i++)
        mask = mask << 4 | (uint64_t)(digits[i] - (digits[i] > '9' ? 'a' - 10 : '0'));
    *(bool *)is_blocked = stinti_has_signal(mask, STINTI_SAMPLE_SIGNAL);
    return true;
}

/* Of another thread; also true if that cannot be told. */
STINTI_LOCAL bool stinti_thread_blocks_sample_signal(int thread) {
    char bytes[48];
    stinti_buffer path = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put(&path, "/proc/self/task/");
    stinti_put_integer(&path, thread);
    stinti_put(&path, "/status");
    bool is_blocked = true;
    long descriptor = stinti_open_path(stinti_buffer_text(&path), 0);
    if (descriptor < 0) return true;
    stinti_parse_file(descriptor, false, stinti_parse_blocked, &is_blocked);
    stinti_os_close((int)descriptor);
    return is_blocked;
}

#endif
