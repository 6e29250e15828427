/* Modules that come and go. $PLUGINS is the folder of the builds of plugin.c. */
#include "subject.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

typedef void caller(void (*function)(void));

static stinti_unwinder *unwinder;
static __thread stinti_stack_bounds bounds;
static __thread stack taken;

DISTINCT void take(void) { taken.trace = stinti_unwind_here(unwinder, &bounds, taken.frames, CAPACITY); }

static const char *path_of(const char *name) { return format_text("%s/lib%s.so", getenv("PLUGINS"), name); }

static uintptr_t latest_address;

/* Loads a plugin, unwinds through it, and unloads it. */
static stinti_stack_frame visit(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    uintptr_t function = (uintptr_t)dlsym(plugin, "call_back");
    ((caller *)function)(take);
    STINTI_POKE(latest_address, taken.frames[1].pc);
    CHECK(!dlclose(plugin));
    CHECK_EQUAL(taken.trace.end, STINTI_STACK_COMPLETE);
    CHECK_EQUAL(function_of(&taken.frames[1]), function);
    CHECK_TEXT(strrchr(taken.frames[1].module->path, '/'), strrchr(path, '/'));
    return taken.frames[1];
}

static void check_reuse(const char *first_name, const char *second_name) {
    const char *paths[] = {path_of(first_name), path_of(second_name)};
    stinti_stack_frame frames[8];
    size_t reuses = 0;
    for (size_t i = 0; i < STINTI_COUNT_OF(frames); i++) {
        frames[i] = visit(paths[i % 2]);
        reuses += i && frames[i].pc == frames[i - 1].pc;
        if (i >= 2 && frames[i].pc == frames[i - 2].pc) CHECK(frames[i].module == frames[i - 2].module);
    }
    CHECK_CONTAINS(frames[0].module->path, first_name);
#ifdef __GLIBC__
    if (!getenv("TEST_EMULATOR")) CHECK(reuses > 0);
#endif
}

static void a_reused_address_gets_its_new_module(void) { check_reuse("unwind_small", "unwind_large"); }
static void so_it_does_without_build_ids(void) { check_reuse("unwind_small_no_id", "unwind_large_no_id"); }

/* Under a filter process_vm_readv is not tried, so both ways of reading are covered. */
static void a_new_module_takes_no_descriptor(void) {
    void *first = dlopen(path_of("unwind_small"), RTLD_NOW),
         *second = dlopen(path_of("unwind_large"), RTLD_NOW);
    struct rlimit usual, none;
    CHECK(first && second && !getrlimit(RLIMIT_NOFILE, &usual));
    none = (struct rlimit){0, usual.rlim_max};
    CHECK(!setrlimit(RLIMIT_NOFILE, &none));
    for (int is_filtered = 0; is_filtered < 2; is_filtered++) {
        if (is_filtered && !getenv("TEST_EMULATOR")) forbid(SYS_process_vm_readv);
        uintptr_t function = (uintptr_t)dlsym(is_filtered ? second : first, "call_back");
        ((caller *)function)(take);
        CHECK_EQUAL(function_of(&taken.frames[1]), function);
        CHECK_CONTAINS(taken.frames[1].module->path, is_filtered ? "large" : "small");
    }
    CHECK(!setrlimit(RLIMIT_NOFILE, &usual));
}

static void a_build_id_is_found_after_many_notes(void) {
    const stinti_code_module *module = visit(path_of("unwind_noted")).module;
    stinti_elf file = stinti_elf_open(stinti_os_map_file(module->path));
    CHECK(stinti_elf_build_id(&file).data - file.bytes.data > 5000);
    CHECK(module->build_id_size && stinti_same_bytes(stinti_build_id_of(module), stinti_elf_build_id(&file)));
}

static long samples, complete_samples;
static bool is_done;

static void sample(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    stinti_stack_frame frames[CAPACITY];
    if (stinti_unwind_context(unwinder, &bounds, context, frames, CAPACITY).end == STINTI_STACK_COMPLETE)
        STINTI_ADD(complete_samples, 1);
    STINTI_ADD(samples, 1);
}

static void *load_and_unload(void *path) {
    while (!STINTI_LOAD(is_done)) visit(path);
    return NULL;
}

/* The main thread unwinds from addresses in plugins that it has no hold on, as a stale return address would.
 */
static void survives_unloading_on_other_threads(void) {
    const char *paths[] = {path_of("unwind_small"), path_of("unwind_large_no_id")};
    long wanted = 1000L * test_scale();
    pthread_t threads[2];
    sigset_t alarm;
    handle(SIGALRM, sample, 0);
    for (int i = 0; i < 2; i++) CHECK(!pthread_create(&threads[i], NULL, load_and_unload, (void *)paths[i]));
    CHECK(!sigemptyset(&alarm) && !sigaddset(&alarm, SIGALRM) && !pthread_sigmask(SIG_BLOCK, &alarm, NULL));
    interrupt_every(200);
    /* Under a filter, as in a container, a thread is trusted to be where its context says. */
    while (prctl(PR_GET_SECCOMP) > 0 && STINTI_LOAD(samples) < wanted) sleep_for(1);
    for (long found = prctl(PR_GET_SECCOMP) > 0; STINTI_LOAD(samples) < wanted || !found;) {
        uintptr_t context[128] = {0};
        context[stinti_context_offset(STINTI_REGISTER_PC) / 8] =
            STINTI_PEEK(latest_address) + random_below(32) - 16;
        context[stinti_context_offset(STINTI_REGISTER_SP) / 8] = (uintptr_t)context;
        CHECK(stinti_unwind_context(unwinder, &bounds, context, taken.frames, CAPACITY).count > 0);
        found += taken.frames[0].module != NULL;
    }
    interrupt_every(0);
    STINTI_STORE(is_done, true);
    for (int i = 0; i < 2; i++) CHECK(!pthread_join(threads[i], NULL));
    CHECK_BETWEEN(complete_samples, 0.9 * (double)samples, samples);
    printf("%ld of %ld samples are complete\n", complete_samples, samples);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {
        NAMED(a_reused_address_gets_its_new_module), NAMED(so_it_does_without_build_ids),
        NAMED(a_new_module_takes_no_descriptor),     NAMED(a_build_id_is_found_after_many_notes),
        NAMED(survives_unloading_on_other_threads),  NO_MORE};
    CHECK((unwinder = stinti_unwinder_create()));
    return run_tests(argc, argv, tests, NULL);
}
