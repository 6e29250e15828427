/* Compares the unwinder with libgcc's at every instruction of real code. Only on x86-64 can a program step
 * itself; elsewhere a timer picks the instructions. */
#include "subject.h"

#include <alloca.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unwind.h>

static stinti_unwinder *unwinder;
static stinti_stack_bounds bounds;
static volatile long steps, steps_without_table;
static int scale = 1;
static volatile double sink;

typedef struct {
    size_t count;
    uintptr_t pcs[CAPACITY], sps[CAPACITY], functions[CAPACITY];
} reference;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *argument) {
    reference *known = argument;
    int is_interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted);
    if (!pc || known->count == CAPACITY) return _URC_END_OF_STACK;
    known->pcs[known->count] = pc - !is_interrupted;
    known->functions[known->count] = _Unwind_GetRegionStart(context);
    known->sps[known->count++] = _Unwind_GetCFA(context);
    return _URC_NO_REASON;
}

static void compare(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    static stack interrupted, here;
    static reference known;
    interrupted.trace = stinti_unwind_context(unwinder, &bounds, context, interrupted.frames, CAPACITY);
    here.trace = stinti_unwind_here(unwinder, steps % 64 ? &bounds : NULL, here.frames, CAPACITY);
    known.count = 0;
    _Unwind_Backtrace(note_frame, &known);
    steps++;

    const stinti_stack_frame *frames = interrupted.frames;
    size_t count = interrupted.trace.count, above = 2; /* this handler, and the way back from it */
    bool has_table = frames[0].offset_in_function != STINTI_NO_FUNCTION;
    steps_without_table += !has_table;
    if (interrupted.trace.end != STINTI_STACK_COMPLETE || (has_table && known.count != above + count))
        FAIL("%zu frames for libgcc's %zu at %s+%#lx", count, known.count - above,
             frames[0].module ? frames[0].module->path : "", stinti_frame_address(frames));
    if (steps % 64 != 1) CHECK_EQUAL(here.trace.count, above + count);
    for (size_t i = 0; i < count; i++) {
        if (above + i < here.trace.count) CHECK_EQUAL(here.frames[above + i].pc, frames[i].pc);
        if (!has_table) continue; /* libgcc stops there */
        CHECK_EQUAL(frames[i].pc, known.pcs[above + i]);
        CHECK_EQUAL(function_of(&frames[i]), known.functions[above + i]);
        if (i) CHECK_EQUAL(frames[i].sp, known.sps[above + i]);
    }
}

#ifdef __x86_64__
/* The trap flag is set in the context that a handler returns to. */
static void toggle_stepping(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] ^= 0x100;
}
#endif

static void check_throughout(void (*work)(void), long least_steps) {
    reference first = {0};
    scale = test_scale();
    CHECK((unwinder = stinti_unwinder_create()));
    _Unwind_Backtrace(note_frame, &first); /* its first call takes a lock */
#ifdef __x86_64__
    handle(SIGTRAP, compare, 0);
    handle(SIGUSR1, toggle_stepping, 0);
    raise(SIGUSR1);
    work();
    raise(SIGUSR1);
#else
    handle(SIGALRM, compare, 0);
    interrupt_every(1000);
    for (least_steps = 200L * scale; steps < least_steps;) work();
    interrupt_every(0);
#endif
    CHECK(steps >= least_steps);
    CHECK(steps_without_table < steps / 4);
    printf("%ld instructions, %ld of them without a table\n", steps, steps_without_table);
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

/* Each first call of a libc function also goes through a PLT stub and lazy binding. */
static void use_libc(void) {
    char words[8][32];
    regex_t pattern;
    struct timespec now;
    for (int round = 0; round < scale; round++) {
        for (int i = 0; i < 8; i++)
            snprintf(words[i], sizeof words[i], "%.*g", i + 1, pow(round + 1.5, 7 - i));
        qsort(words, 8, sizeof words[0], by_text);
        sink = strtod(words[3], NULL);
        CHECK(!regcomp(&pattern, "^[1-9]+(\\.|e)?", REG_EXTENDED));
        CHECK(!regexec(&pattern, words[0], 0, NULL, 0));
        regfree(&pattern);
    }
    CHECK(!clock_gettime(CLOCK_MONOTONIC, &now)); /* the vDSO */
}

DISTINCT void touch(volatile char *bytes) { bytes[0] = 1; }

/* gcc realigns such a frame through a saved pointer to its arguments (DRAP). Its table has the frame pointer
 * wrong for the last two instructions, so the caller here is one that does not use it. */
DISTINCT void realigned(size_t size) {
    _Alignas(64) char aligned[64];
    touch(aligned);
    touch(alloca(size));
}

DISTINCT void large(void) {
    char bytes[100000];
    touch(bytes);
    realigned(24);
}

static void agrees_in_libc(void) { check_throughout(use_libc, 20000); }
static void agrees_in_odd_frames(void) { check_throughout(large, 40); }

#ifndef WITHOUT_CXX
void use_cxx(int scale);
static void use_cxx_library(void) { use_cxx(scale); }
static void agrees_in_cxx(void) { check_throughout(use_cxx_library, 5000); }
#else
static void agrees_in_cxx(void) { skip_test("a C++ compiler"); }
#endif

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(agrees_in_libc), NAMED(agrees_in_odd_frames),
                                           NAMED(agrees_in_cxx), NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
