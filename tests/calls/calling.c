/* Programs that call and return: nesting, recursion, threads, forks, options, and very hot functions. */
#include "subject.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEEP = 1000000, HOT = 1000000 };

static volatile int always = 1;

UNSEEN void pause_for(long microseconds) {
    struct timespec time = {0, microseconds * 1000};
    while (nanosleep(&time, &time)) continue;
}

INLINED void inlined_inner(void) { leaf(); }
INLINED void inlined_outer(void) {
    inlined_inner();
    inlined_inner();
}

APART void in_tail_position(void) { leaf(); }

APART void callback(void) { __asm__ volatile(""); }

/* As a library without the hooks would. */
UNSEEN __attribute__((noinline)) void call_back(void (*function)(void), size_t stack_size) {
    char room[stack_size];
    function();
    USE(room);
}

/* What gcc's partial inlining makes: the entry hook in one piece, and the exit hook in another. */
void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);
UNSEEN void in_two_parts(void);

UNSEEN __attribute__((noinline)) void second_part(void) {
    leaf();
    __cyg_profile_func_exit((void *)(uintptr_t)in_two_parts, __builtin_return_address(0));
    USE(&always);
}

UNSEEN __attribute__((noinline)) void in_two_parts(void) {
    __cyg_profile_func_enter((void *)(uintptr_t)in_two_parts, __builtin_return_address(0));
    second_part();
    USE(&always);
}

APART void calling_a_split_function(void) {
    for (int i = 0; i < 100; i++) {
        in_two_parts();
        leaf();
    }
}

APART void with_a_scope(void) {
    STINT_FUNCTION(timer);
    leaf();
}

APART void nesting(void) {
    for (int i = 0; i < 100; i++) {
        STINT_SCOPE(timer, "step");
        inlined_outer();
        in_tail_position();
        call_back(callback, 1 + (size_t)i * 3701 % 90000);
        with_a_scope();
    }
}

APART void begin_phase(void) { stint_begin("phase"); }
APART void end_phase(void) { stint_end("phase"); }

APART void regions_across_functions(void) {
    for (int i = 0; i < 3; i++) {
        begin_phase();
        pause_for(1000);
        end_phase();
        stint_begin("phase");
        end_phase();
        leaf();
    }
}

APART void recurse(int depth) {
    if (depth) recurse(depth - 1);
    if (!depth) pause_for(2000);
}

APART void pong(int depth);
APART void ping(int depth) {
    if (depth) pong(depth - 1);
}
APART void pong(int depth) { ping(depth - 1); }

APART void *dive(void *unused) {
    recurse(DEEP - 1);
    ping(DEEP);
    leaf();
    return unused;
}

UNSEEN void run_thread(void *(*work)(void *), size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    EXPECT(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, stack_size) &&
           !pthread_create(&thread, &attributes, work, NULL) && !pthread_join(thread, NULL));
}

APART void deep_recursion(void) { run_thread(dive, (size_t)256 * DEEP); }

APART void quit_thread(void) {
    if (always) pthread_exit(NULL);
}

APART void *worker(void *unused) {
    static int number;
    leaf();
    if (number++ % 2) quit_thread();
    return unused;
}

APART void short_threads(void) {
    int64_t resident = 0;
    for (int i = 0; i < 1000; i++) {
        run_thread(worker, 1 << 18);
        if (i == 200) resident = stint_page_rss.record();
    }
    printf("%lld\n", (long long)(stint_page_rss.record() - resident));
}

APART int split(void) { return fork(); }

APART void forking(void) {
    int status;
    leaf();
    int child = split();
    large();
    if (child) EXPECT(waitpid(child, &status, 0) == child && !status && printf("%d", child));
}

APART void farewell(void) { leaf(); }

APART void quit(void) {
    if (always) exit(3);
}

APART void exiting(void) {
    atexit(farewell);
    quit();
}

APART int read_errno(void) { return errno; }
APART void set_errno(void) { errno = EXDEV; }

APART void keeping_errno(void) {
    errno = EDOM;
    for (int i = 0; i < 3; i++) EXPECT(read_errno() == EDOM);
    set_errno();
    EXPECT(errno == EXDEV);
}

static int64_t ticks, level;

APART int64_t fetch(const int64_t *value) { return __atomic_load_n(value, __ATOMIC_RELAXED); }
APART int64_t read_ticks(void) { return fetch(&ticks); }
APART int64_t read_level(void) { return fetch(&level); }
STINT_COMPONENT(ticks, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, read_ticks, "Scripted");
STINT_COMPONENT(level, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_level, "Scripted");
STINT_BUNDLE(scripted, ticks, level);

APART void spend(void) { ticks += 7; }

APART void own_components(void) {
    for (int i = 0; i < 10; i++) {
        STINT_SCOPE(scripted, "region");
        spend();
        read_ticks();
        pause_for(1000);
    }
}

APART void changing_options(void) {
    static const char *const changes[][2] = {{"exclude", "leaf"}, {"exclude", ""},         {"enabled", "0"},
                                             {"enabled", "1"},    {"components", "ticks"}, {"timeline", "8"}};
    for (size_t i = 0; i <= sizeof changes / sizeof *changes; i++) {
        for (int call = 0; call < 10; call++) in_tail_position();
        if (i < sizeof changes / sizeof *changes) EXPECT(!stint_set(changes[i][0], changes[i][1]));
    }
}

APART void resetting(void) {
    for (int call = 0; call < 1000; call++) {
        if (call == 990) stint_reset();
        in_tail_position();
    }
}

APART void mostly_tiny(long microseconds) {
    if (microseconds) pause_for(microseconds);
}

/* A lap in which the thread loses its processor is not tiny, so it gives that up between laps. */
APART void tiny_and_hot(void) {
    for (int i = 0; i < HOT; i++) {
        if (i % 5000 == 0) pause_for(200);
        in_tail_position();
    }
    for (int i = 0; i < ROUNDS / 2; i++) large();
}

APART void *tiny_on_a_thread(void *unused) {
    for (int i = 0; i < 5 * ROUNDS; i++) leaf();
    for (int i = 0; i < ROUNDS / 20; i++) large();
    return unused;
}

/* Each thread judges for itself, and one that is interrupted early may go on measuring every lap. */
APART void tiny_on_many_threads(void) {
    for (int i = 0; i < 16; i++) run_thread(tiny_on_a_thread, 1 << 20);
}

APART void not_tiny(void) {
    for (volatile int i = 0; i < 2000; i = i + 1) continue;
}

APART void hot_but_not_tiny(void) {
    for (int i = 0; i < 3 * ROUNDS; i++) not_tiny();
}

APART void one_long_lap(void) {
    for (int i = 0; i < HOT / 10; i++) mostly_tiny(i == HOT / 10 - 1 ? 100000 : 0);
}

APART void laps_grow_long(void) {
    for (int i = 0; i < HOT / 10 + 500; i++) mostly_tiny(i < HOT / 10 ? 0 : 200);
}

APART void rarely_spends(int request) {
    if (request % 40000 == 39999) spend();
}

APART void rare_events(void) {
    for (int request = 0; request < 200000; request++) rarely_spends(request);
}

MAIN(NAMED(rare_events), NAMED(nesting), NAMED(calling_a_split_function), NAMED(regions_across_functions),
     NAMED(deep_recursion), NAMED(short_threads), NAMED(forking), NAMED(exiting), NAMED(keeping_errno),
     NAMED(own_components), NAMED(changing_options), NAMED(resetting), NAMED(tiny_and_hot),
     NAMED(tiny_on_many_threads), NAMED(hot_but_not_tiny), NAMED(one_long_lap), NAMED(laps_grow_long))
