/* What the tests of the unwinder share. */
#ifndef STINT_TESTS_UNWIND_SUBJECT_H
#define STINT_TESTS_UNWIND_SUBJECT_H

#include "support.h"

#include <stint/unwind/unwind.h>

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>

/* A function that keeps its own frame, address and name. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline, disable_tail_calls)) static
#else
#define DISTINCT __attribute__((noipa, optimize("no-optimize-sibling-calls"))) static
#endif

enum { CAPACITY = 128 };

typedef struct {
    stinti_backtrace trace;
    stinti_stack_frame frames[CAPACITY];
} stack;

/* $TEST_SCALE makes the work so many times larger. */
static inline int test_scale(void) {
    const char *text = getenv("TEST_SCALE");
    return text ? (int)strtol(text, NULL, 10) : 1;
}

static inline void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART | flags};
    CHECK(!sigaction(number, &action, NULL));
}

/* Raises SIGALRM at this interval, or no more if it is 0. */
static inline void interrupt_every(int microseconds) {
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    CHECK(!setitimer(ITIMER_REAL, &timer, NULL));
}

static inline uintptr_t function_of(const stinti_stack_frame *frame) {
    return frame->module ? frame->module->bias + stinti_frame_function(frame) : 0;
}

/* A filter that kills the process for a system call. musl-gcc has no kernel headers, hence the numbers. */
static inline void forbid(uint32_t call) {
    enum { LOAD_NUMBER = 0x20, SKIP_UNLESS_EQUAL = 0x15, RETURN = 0x06, FILTER_MODE = 2 };
    const struct {
        uint16_t code;
        uint8_t if_true, if_false;
        uint32_t operand;
    } steps[] = {{LOAD_NUMBER, 0, 0, 0},
                 {SKIP_UNLESS_EQUAL, 0, 1, call},
                 {RETURN, 0, 0, 0x80000000 /* kill */},
                 {RETURN, 0, 0, 0x7fff0000 /* allow */}};
    const struct {
        unsigned short count;
        const void *steps;
    } filter = {STINTI_COUNT_OF(steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) || prctl(PR_SET_SECCOMP, (long)FILTER_MODE, &filter))
        skip_test("seccomp filters");
}

#endif
