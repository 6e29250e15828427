/* Stacks of other processes, against what those find themselves. $PLUGINS is the folder of the builds of
 * waiter.c. */
#include "target/target.h"
#include "waiter.h"

#include <stdio.h>
#include <sys/uio.h>

static testimony told;
static stack seen;
static process_target *target;
static int child, input;

static void start_waiter(const char *build, const char *place) {
    int in[2], out[2];
    const char *program = format_text("%s/unwind_waiter_%s", getenv("PLUGINS"), build);
    failure_context = format_text("%s, %s", build, place);
    CHECK(!pipe2(in, O_CLOEXEC) && !pipe2(out, O_CLOEXEC) && (child = fork()) >= 0);
    if (!child) {
        if (dup2(in[0], 0) == 0 && dup2(out[1], 1) == 1) execl(program, program, place, (char *)NULL);
        _exit(127);
    }
    input = in[1];
    FILE *output = fdopen(out[0], "r");
    CHECK(!close(in[0]) && !close(out[1]) && output && fread(&told, sizeof told, 1, output) == 1 &&
          !fclose(output));
    CHECK_EQUAL(told.own.trace.end, STINTI_STACK_COMPLETE);
    CHECK((target = open_target()));
    char byte;
    struct iovec local = {&byte, 1}, remote = {(void *)told.functions[0], 1};
    if (process_vm_readv(child, &local, 1, &remote, 1, 0) != 1) skip_test("leave to read a child's memory");
}

static void end_waiter(void) {
    CHECK(!close(input));
    CHECK_EQUAL(status_of_child(child), 0);
}

/* The line is the call's number, its six arguments, the stack pointer and the address. */
static bool is_reading(uintptr_t *sp, uintptr_t *pc) {
    char line[256] = "", *at;
    FILE *file = fopen(format_text("/proc/%d/task/%d/syscall", child, told.thread), "r");
    CHECK(file && fgets(line, sizeof line, file) && !fclose(file));
    if (strtol(line, &at, 10) != SYS_read || at == line) return false;
    for (int i = 0; i < 7; i++) *sp = strtoul(at, &at, 16);
    *pc = strtoul(at, &at, 16);
    return true;
}

/* Compared from the outside in. In the innermost function of the two, the address differs. */
static void check_outer_frames(size_t count) {
    CHECK_EQUAL(seen.trace.end, STINTI_STACK_COMPLETE);
    for (size_t i = 1; i <= count; i++) {
        const stinti_stack_frame *frame = &seen.frames[seen.trace.count - i];
        size_t own = told.own.trace.count - i;
        CHECK_EQUAL(function_of(frame), told.functions[own]);
        if (own) CHECK_EQUAL(frame->pc, told.own.frames[own].pc);
        if (own) CHECK_EQUAL(frame->sp, told.own.frames[own].sp);
    }
}

static void check_waiting(void) {
#ifndef __x86_64__
    skip_test("x86-64, where a call leaves its return address on the stack");
#endif
    uintptr_t sp = 0, pc = 0;
    WAIT_UNTIL(is_reading(&sp, &pc));
    for (int round = 0; round < 2; round++) { /* from the tables, then from the cache */
        seen.trace = unwind_waiting(target, told.thread, sp, pc, seen.frames, CAPACITY);
        bool is_folded = stinti_frame_is_gap(&told.own.frames[CAPACITY / 2]);
        CHECK(seen.trace.count >= told.own.trace.count + !is_folded);
        check_outer_frames(told.own.trace.count - (is_folded ? CAPACITY / 2 : 0));
        CHECK_CONTAINS(seen.frames[0].module->path, "libc");
    }
}

static stinti_backtrace unwind_first(size_t size) {
    stack_copy copy = {told.registers, told.bytes, size, size == told.size};
    return unwind_copy(target, child, &copy, seen.frames, CAPACITY);
}

static void check_copy(void) {
    seen.trace = unwind_first(told.size);
    CHECK_EQUAL(seen.trace.count, told.own.trace.count);
    check_outer_frames(seen.trace.count);
    /* The rest of the stack is still there, but would not be under a running thread. */
    seen.trace = unwind_first(told.own.frames[2].sp - told.own.frames[0].sp);
    CHECK_EQUAL(seen.trace.end, STINTI_STACK_LOST);
    CHECK_EQUAL(seen.trace.count, 3);
}

static void check_everywhere(void (*check)(void)) {
    static const char *const builds[] = {"plain", "optimised", "framed"};
    static const char *const places[] = {"over_old_frames", "through_a_pointer", "after_alloca",  "deep",
                                         "on_a_thread",     "in_a_handler",      "under_a_plugin"};
    for (size_t build = 0; build < STINTI_COUNT_OF(builds); build++) {
        for (size_t place = 0; place < STINTI_COUNT_OF(places); place++) {
            start_waiter(builds[build], places[place]);
            check();
            end_waiter();
            close_target(target);
        }
    }
}

static void a_waiting_thread_has_its_own_stack(void) { check_everywhere(check_waiting); }
static void so_has_a_copy(void) { check_everywhere(check_copy); }

static void damage_or_an_exit_costs_only_the_stack(void) {
    start_waiter("plain", "over_old_frames");
    size_t lost = 0;
    for (int round = 0; round < 300; round++) {
        uintptr_t *words = (uintptr_t *)(void *)told.bytes, count = told.size / sizeof *words;
        for (int i = 0; i < 10; i++) words[random_below(count)] = words[random_below(count)];
        if (round == 10) told.registers.values[STINTI_REGISTER_FP] = 0;
        seen.trace = unwind_first(told.size);
        CHECK_BETWEEN(seen.trace.count, 1, CAPACITY);
        lost += seen.trace.end != STINTI_STACK_COMPLETE;
    }
    CHECK(lost > 0);
    end_waiter();
    seen.trace =
        unwind_waiting(target, child, told.own.frames[0].sp, told.own.frames[0].pc, seen.frames, CAPACITY);
    CHECK_EQUAL(seen.trace.end, STINTI_STACK_LOST);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(a_waiting_thread_has_its_own_stack), NAMED(so_has_a_copy),
                                           NAMED(damage_or_an_exit_costs_only_the_stack), NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
