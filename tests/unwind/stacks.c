/* Stacks of known shape, and stacks that are damaged. */
#include "subject.h"

#include <stdlib.h>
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

static size_t count_gaps(void) {
    size_t gaps = 0;
    for (size_t i = 0; i < taken.trace.count; i++) gaps += stinti_frame_is_gap(&taken.frames[i]);
    return gaps;
}

DISTINCT void keeps_both_ends_of_a_deep_stack(void) {
    recurse(0);
    size_t outer = taken.trace.count - PLACE_OF(keeps_both_ends_of_a_deep_stack);
    for (size_t depth = CAPACITY - 20; depth < 20000; depth += depth < 2 * (size_t)CAPACITY ? 1 : depth) {
        recurse((int)depth);
        CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
        CHECK_EQUAL(PLACE_OF(take), 0);
        CHECK_EQUAL(taken.trace.count - PLACE_OF(keeps_both_ends_of_a_deep_stack), outer);
        CHECK_EQUAL(count_gaps(), depth + 2 + outer > CAPACITY);
    }
    recurse(STINTI_LONGEST_GAP + CAPACITY);
    CHECK_EQUAL(taken.trace.end, STINTI_STACK_TOO_DEEP);
    CHECK_EQUAL(PLACE_OF(take), 0);
    CHECK_EQUAL(count_gaps(), 0);
}

#ifdef HAS_CODE_WITHOUT_TABLES
void omit_frame_pointers(void (*function)(void)), no_omit_frame_pointers(void (*function)(void));

/* The alloca gives it a frame pointer, which code that sets none of its own then passes on. */
DISTINCT void call_with_frame_pointer(void (*entry)(void (*)(void))) {
    volatile size_t size = 1;
    __asm__ volatile("" : : "r"(__builtin_alloca(size)) : "memory");
    entry(take);
}

DISTINCT void frames_without_tables_are_there_or_marked(void) {
    no_omit_frame_pointers(take);
    CHECK_EQUAL(count_gaps(), 0);
    CHECK_EQUAL(PLACE_OF(frames_without_tables_are_there_or_marked), 4);
#ifdef __x86_64__
    for (size_t between = 0; between < 2; between++) {
        between ? call_with_frame_pointer(omit_frame_pointers) : omit_frame_pointers(take);
        CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
        CHECK(stinti_frame_is_gap(&taken.frames[2]));
        CHECK_EQUAL(PLACE_OF(frames_without_tables_are_there_or_marked), 3 + between);
    }
#endif
}
#endif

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
    for (int round = 0; round < 4000; round++) {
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
    CHECK_BETWEEN(lost, 2000, 4000);
    CHECK_BETWEEN(longest, 3, 16);
    names_each_frame();
}

static void works_in_a_sandbox(void) {
    if (!getenv("TEST_EMULATOR")) forbid(SYS_process_vm_readv); /* an emulator lacks both */
    size_t descriptors = count_files("/proc/self/fd/*");
    survives_wild_registers();
    CHECK_EQUAL(count_files("/proc/self/fd/*"), descriptors);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(names_each_frame),
                                           NAMED(keeps_both_ends_of_a_deep_stack),
#ifdef HAS_CODE_WITHOUT_TABLES
                                           NAMED(frames_without_tables_are_there_or_marked),
#endif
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
