/* What the tests of the unwinder share. */
#ifndef STINT_TESTS_UNWIND_SUBJECT_H
#define STINT_TESTS_UNWIND_SUBJECT_H

#include "support.h"

#include <stint/unwind/unwind.h>

#include <signal.h>
#include <stdlib.h>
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

#endif
