/* Stacks of known shape, and stacks that are damaged. */
#include "subject.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>

static stinti_unwinder *unwinder;
static __thread stinti_stack_bounds bounds;
static stack taken;

DISTINCT void take(void) {
    errno = EDOM;
    taken.trace = stinti_unwind_here(unwinder, &bounds, taken.frames, CAPACITY);
    CHECK_EQUAL(errno, EDOM);
}

DISTINCT void recurse(int depth) { depth ? recurse(depth - 1) : take(); }

static size_t place_of(uintptr_t function) {
    for (size_t i = 0; i < taken.trace.count; i++)
        if (function_of(&taken.frames[i]) == function) return i;
    FAIL("the function is not among the %zu frames", taken.trace.count);
}

#define PLACE_OF(function) place_of((uintptr_t)(function))

DISTINCT void names_each_frame(void) {
    char local;
    for (int round = 0; round < 2; round++) { /* from the tables, then from the cache */
        recurse(2);
        CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
        CHECK_EQUAL(PLACE_OF(take), 0);
        CHECK_EQUAL(PLACE_OF(recurse), 1);
        CHECK_EQUAL(PLACE_OF(names_each_frame), 4);
        CHECK_BETWEEN((uintptr_t)&local, taken.frames[4].sp, taken.frames[5].sp - 1);
    }
    const stinti_code_module *module = taken.frames[0].module;
    stinti_elf file = stinti_elf_open(stinti_os_map_file(module->path));
    CHECK(module->build_id_size);
    CHECK(stinti_same_bytes(stinti_elf_build_id(&file),
                            stinti_bytes_at(module->build_id, module->build_id_size)));
    stinti_bytes code = stinti_elf_loaded_at(&file, stinti_frame_address(taken.frames));
    CHECK(code.size >= 16 && !memcmp(code.data, (const void *)taken.frames[0].pc, 16));
}

static void keeps_the_innermost_frames(void) {
    recurse(10000);
    CHECK_EQUAL(taken.trace.end, STINTI_STACK_TOO_DEEP);
    CHECK_EQUAL(taken.trace.count, CAPACITY);
    CHECK_EQUAL(PLACE_OF(take), 0);
    CHECK_EQUAL(function_of(&taken.frames[CAPACITY - 1]), (uintptr_t)recurse);
}

DISTINCT void *run_thread(void *argument) {
    recurse(1);
    CHECK(bounds.depth > 0);
    return argument;
}

static void reaches_the_start_of_a_small_thread(void) {
    pthread_t thread;
    pthread_attr_t small;
    size_t least = (size_t)sysconf(_SC_THREAD_STACK_MIN);
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, least < 16384 ? 16384 : least));
    CHECK(!pthread_create(&thread, &small, run_thread, NULL) && !pthread_join(thread, NULL));
    CHECK_EQUAL(PLACE_OF(run_thread), 3);
    CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
}

static volatile sig_atomic_t was_handled;

DISTINCT void take_in_handler(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
    if (!was_handled) take();
    was_handled = true;
}

DISTINCT void spin(void) {
    while (!was_handled) continue;
}

DISTINCT void steps_through_a_handler(void) {
    static char room[1 << 16];
    stack_t other = {.ss_sp = room, .ss_size = sizeof room};
    CHECK(!sigaltstack(&other, NULL));
    for (int on_other = 0; on_other < 2; on_other++) {
        handle(SIGALRM, take_in_handler, on_other ? SA_ONSTACK : 0);
        interrupt_every(1000);
        do {
            was_handled = false;
            spin();
            CHECK_EQUAL(PLACE_OF(take_in_handler), 1);
        } while (taken.trace.count > 3 && function_of(&taken.frames[3]) != (uintptr_t)spin);
        interrupt_every(0);
        CHECK_EQUAL(PLACE_OF(steps_through_a_handler), 4);
        CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
    }
}

static int take_and_compare(const void *a, const void *b) {
    take();
    return *(const char *)a - *(const char *)b;
}

/* musl has no tables. */
DISTINCT void steps_through_libc(void) {
    char letters[] = "ba";
    qsort(letters, 2, 1, take_and_compare);
    CHECK(PLACE_OF(steps_through_libc) > PLACE_OF(take_and_compare));
    CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
}

DISTINCT void follows_frame_pointers_in_generated_code(void) {
#ifdef __x86_64__
    /* push %rbp; mov %rsp, %rbp; sub $32, %rsp; call *%rdi; leave; ret */
    static const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xec, 0x20, 0xff, 0xd7, 0xc9, 0xc3};
#else
    /* stp x29, x30, [sp, -48]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 48; ret */
    static const uint32_t code[] = {0xa9bd7bfd, 0x910003fd, 0xd63f0000, 0xa8c37bfd, 0xd65f03c0};
#endif
    char *page = memcpy(stinti_os_map(4096), code, sizeof code);
    CHECK(!mprotect(page, 4096, PROT_READ | PROT_EXEC));
    __builtin___clear_cache(page, page + sizeof code);
    ((void (*)(void (*)(void)))(uintptr_t)page)(take);
    CHECK(!taken.frames[1].module && taken.trace.has_guess);
    CHECK_BETWEEN(taken.frames[1].pc, (uintptr_t)page, (uintptr_t)page + sizeof code);
    CHECK_EQUAL(PLACE_OF(follows_frame_pointers_in_generated_code), 2);
    CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
}

#ifdef __GLIBC__
DISTINCT void run_coroutine(void) { recurse(1); }

static void unwinds_a_coroutine(void) {
    ucontext_t outside, inside;
    CHECK(!getcontext(&inside));
    inside.uc_stack = (stack_t){.ss_sp = stinti_os_map(16 << 10), .ss_size = 16 << 10};
    inside.uc_link = &outside;
    makecontext(&inside, run_coroutine, 0);
    CHECK(!swapcontext(&outside, &inside));
    CHECK_EQUAL(PLACE_OF(run_coroutine), 3);
    CHECK_BETWEEN(taken.trace.count, 4, 5);
}
#endif

static void works_after_fork(void) {
    int status;
    take();
    pid_t child = fork();
    if (!child) {
        names_each_frame();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Registers and a stack full of real code addresses, and of pointers to and near a page that cannot be read.
 */
static void survives_wild_registers(void) {
    enum { PAGE = 1 << 16, WORDS = PAGE / sizeof(uintptr_t) };
    uintptr_t *words = stinti_os_map(2 * (size_t)PAGE), context[128];
    CHECK(!mprotect(words + WORDS, PAGE, PROT_NONE));
    take();
    size_t lost = 0, longest = 0;
    for (int round = 0; round < 1000; round++) {
        for (size_t i = 0; i < 2 * STINTI_COUNT_OF(context); i++) {
            const stinti_code_module *module = taken.frames[random_below(taken.trace.count)].module;
            uintptr_t choices[] = {module->code.start + random_below(module->code.size),
                                   (uintptr_t)(words + WORDS) - 1000 + random_below(1100),
                                   bounds.top - 4096 + random_below(20000),
                                   random_bits() >> random_below(64)};
            *(i % 2 ? &context[i / 2] : &words[WORDS - 1 - i / 2]) = choices[random_below(4)];
        }
        if (round % 2)
            context[stinti_context_offset(STINTI_REGISTER_SP) / 8] =
                (uintptr_t)(words + WORDS - random_below(128));
        stinti_stack_frame frames[16];
        stinti_backtrace trace = stinti_unwind_context(unwinder, &bounds, context, frames, 16);
        CHECK_BETWEEN(trace.count, 1, 16);
        lost += trace.end == STINTI_STACK_LOST;
        if (trace.count > longest) longest = trace.count;
    }
    CHECK_BETWEEN(lost, 500, 1000);
    CHECK_BETWEEN(longest, 3, 16);
    names_each_frame();
}

/* A filter that kills the process for process_vm_readv. musl-gcc has no kernel headers, hence the numbers. */
static void forbid_process_vm_readv(void) {
    enum { LOAD_NUMBER = 0x20, SKIP_UNLESS_EQUAL = 0x15, RETURN = 0x06, FILTER_MODE = 2 };
    const struct {
        uint16_t code;
        uint8_t if_true, if_false;
        uint32_t operand;
    } steps[] = {{LOAD_NUMBER, 0, 0, 0},
                 {SKIP_UNLESS_EQUAL, 0, 1, SYS_process_vm_readv},
                 {RETURN, 0, 0, 0x80000000 /* kill */},
                 {RETURN, 0, 0, 0x7fff0000 /* allow */}};
    const struct {
        unsigned short count;
        const void *steps;
    } filter = {STINTI_COUNT_OF(steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) || prctl(PR_SET_SECCOMP, (long)FILTER_MODE, &filter))
        skip_test("seccomp filters");
}

static void works_in_a_sandbox(void) {
    if (!getenv("TEST_EMULATOR")) forbid_process_vm_readv(); /* an emulator lacks both */
    size_t descriptors = count_files("/proc/self/fd/*");
    survives_wild_registers();
    CHECK_EQUAL(count_files("/proc/self/fd/*"), descriptors);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(names_each_frame),
                                           NAMED(keeps_the_innermost_frames),
                                           NAMED(reaches_the_start_of_a_small_thread),
                                           NAMED(steps_through_a_handler),
                                           NAMED(steps_through_libc),
                                           NAMED(follows_frame_pointers_in_generated_code),
#ifdef __GLIBC__
                                           NAMED(unwinds_a_coroutine),
#endif
                                           NAMED(works_after_fork),
                                           NAMED(survives_wild_registers),
                                           NAMED(works_in_a_sandbox),
                                           NO_MORE};
    CHECK((unwinder = stinti_unwinder_create()));
    return run_tests(argc, argv, tests, NULL);
}
