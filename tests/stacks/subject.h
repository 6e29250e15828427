/* What the tests of sampled stacks share. */
#ifndef STINT_TESTS_STACKS_SUBJECT_H
#define STINT_TESTS_STACKS_SUBJECT_H

#include "support.h"

#include <stint/profile/stacks.h>

#include <pthread.h>
#include <time.h>

/* A function that keeps its own frame, address and name. */
#ifdef __clang__
#define OWN_FRAME __attribute__((noinline, disable_tail_calls))
#else
#define OWN_FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

static inline double milliseconds_by(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static inline double cpu_milliseconds(void) { return milliseconds_by(CLOCK_THREAD_CPUTIME_ID); }

/* Uses that much CPU time, nearly all of it in the caller's own code. The CPU clock is read seldom: on a busy
 * machine a reading ends the thread's turn before the tick at which timers fire. */
__attribute__((always_inline)) static inline void spin(double milliseconds) {
    for (double end = cpu_milliseconds() + milliseconds, left; (left = end - cpu_milliseconds()) > 0;)
        for (double pause = milliseconds_by(CLOCK_MONOTONIC) + left;
             milliseconds_by(CLOCK_MONOTONIC) < pause;)
            for (volatile int i = 0; i < 20000; i++) continue;
}

/* Reads a profile, and checks that its stacks add up to its CPU time. Later questions are about it. */
const stinti_stacks *load_stacks(const char *path);

/* The milliseconds of the stacks that match a glob pattern. A stack reads "main/solve:solve;dot". */
double time_in(const char *pattern);

#define RUN_WELL(...) check_success(RUN("STINT_OUTPUT=p.json,stderr", __VA_ARGS__))
outcome check_success(outcome run);

/* Timers fire at the kernel's tick, which a thread can miss several times on a busy machine. */
#define CHECK_TIME(pattern, milliseconds) \
    CHECK_BETWEEN(time_in(pattern), 0.5 * (milliseconds), 1.5 * (milliseconds))

#endif
