/* The `signals` option: a report, and then exactly what would have happened without it. */
#include "host.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#define WITH_SIGNALS TO_FILE, "STINT_SIGNALS=1"

static bool argument_is(const char *word) { return !strcmp(scenario_argument(0), word); }

static void check_report(outcome run, int status, int signal) {
    CHECK_EQUAL(run.status, status);
    const stinti_profile *profile = load_profile("p.json");
    CHECK_EQUAL(profile->run.ended, STINTI_ENDED_SIGNAL);
    CHECK_EQUAL(profile->run.signal, signal);
    CHECK_ROW(profile, "main", 1, 1, 0);
    CHECK(!remove("p.json"));
}

static void waits_to_be_killed(void) {
    signal(SIGINT, SIG_DFL); /* a shell starts background jobs with it ignored */
    signal(SIGHUP, SIG_DFL);
    STINT_SCOPE(perf, "main");
    write_file("ready", "");
    sleep_for_ever();
}

static outcome kill_when_ready(outcome run, int signal) {
    wait_for_file("ready");
    CHECK(!remove("ready") && !kill(run.pid, signal));
    return finish_command(run);
}

static void a_signal_from_outside_is_reported_and_kills(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < STINTI_COUNT_OF(signals); i++) {
        outcome run = kill_when_ready(START(WITH_SIGNALS, SCENARIO(waits_to_be_killed)), signals[i]);
        CHECK_EQUAL(run.signal, signals[i]);
        check_report(run, 128 + signals[i], signals[i]);
    }
    CHECK_EQUAL(kill_when_ready(START(TO_FILE, SCENARIO(waits_to_be_killed)), SIGTERM).signal, SIGTERM);
    CHECK(!file_exists("p.json"));
}

static void touch_forbidden_page(void) {
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static int overflow_stack(const volatile int *above) {
    volatile int frame[64] = {above[0] + 1};
    return frame[0] < 0 ? 0 : overflow_stack(frame) + frame[1];
}

static void *crash(void *unused) {
    static const int top = 0;
    one_lap("crash");
    if (argument_is("abort")) abort();
    if (argument_is("trap")) __builtin_trap();
    if (argument_is("bus")) *(volatile char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fileno(tmpfile()), 0) = 1;
    if (argument_is("overflow")) overflow_stack(&top);
    touch_forbidden_page();
    return unused;
}

static void crashes(void) {
    struct rlimit stack = {STINTI_MIB, STINTI_MIB};
    setrlimit(RLIMIT_STACK, &stack);
    STINT_SCOPE(perf, "main");
    size_t threads = strtoul(scenario_argument(1), NULL, 10);
    if (threads) run_threads(crash, threads);
    crash(NULL);
}

static void a_crash_is_reported_on_any_thread(void) {
    static const char *const threads[] = {"0", "1", "4"};
    for (size_t i = 0; i < STINTI_COUNT_OF(threads); i++) {
        check_report(RUN(WITH_SIGNALS, SCENARIO(crashes), "fault", threads[i]), 128 + SIGSEGV, SIGSEGV);
        check_report(RUN(WITH_SIGNALS, SCENARIO(crashes), "overflow", threads[i]), 128 + SIGSEGV, SIGSEGV);
        check_report(RUN(WITH_SIGNALS, SCENARIO(crashes), "abort", threads[i]), 128 + SIGABRT, SIGABRT);
    }
    check_report(RUN(WITH_SIGNALS, SCENARIO(crashes), "bus"), 128 + SIGBUS, SIGBUS);
    outcome plain = RUN(SCENARIO(crashes), "trap");
    check_report(RUN(WITH_SIGNALS, SCENARIO(crashes), "trap"), plain.status, plain.signal);
}

static void *idle(void *unused) { return unused; }

/* With a second thread the allocator takes its lock, and dies holding it. */
static void corrupts_the_heap(void) {
    STINT_SCOPE(perf, "main");
    run_threads(idle, 1);
    char *volatile block = malloc(5000), *volatile fence = malloc(5000);
    free(block);
    free(block); /* NOLINT(clang-analyzer-unix.Malloc): this is the crash */
    free(fence);
}

static void a_crash_inside_the_allocator_is_reported(void) {
    outcome plain = RUN(SCENARIO(corrupts_the_heap));
    outcome run = RUN(WITH_SIGNALS, "STINT_VIEW=tree,flat,summary", SCENARIO(corrupts_the_heap));
    CHECK_EQUAL(run.status, plain.status);
    if (!IS_SANITIZED) check_report(run, plain.status, plain.signal);
}

static volatile sig_atomic_t handled;
static struct sigaction replaced;

static void leave_at_once(int signal) { _exit(signal == SIGTERM ? 42 : 43); }

static void count_signal(int signal, siginfo_t *info, void *context) {
    handled += info->si_signo == signal && info->si_pid == getpid();
    if (replaced.sa_handler != SIG_DFL) replaced.sa_sigaction(signal, info, context);
}

static void count_terminations(unsigned flags, struct sigaction *previous) {
    struct sigaction action = {.sa_sigaction = count_signal, .sa_flags = (int)(SA_SIGINFO | flags)};
    CHECK(!sigaction(SIGTERM, &action, previous));
}

static void has_its_own_handler(void) {
    if (argument_is("leaves")) signal(SIGTERM, leave_at_once);
    if (argument_is("ignores")) signal(SIGTERM, SIG_IGN);
    if (argument_is("before")) count_terminations(0, NULL);
    if (argument_is("once")) count_terminations(SA_RESETHAND, NULL);
    STINT_SCOPE(perf, "main");
    if (argument_is("after") || argument_is("again")) count_terminations(0, NULL);
    if (argument_is("chains") || argument_is("chains again")) count_terminations(0, &replaced);
    if (strstr(scenario_argument(0), "again")) stint_set("signals", "1");
    errno = EDOM;
    for (int i = 0; i < 3; i++) raise(SIGTERM);
    CHECK_EQUAL(errno, EDOM);
    exit(10 + handled);
}

static void the_programs_own_handling_is_kept(void) {
    static const struct {
        const char *style;
        int status;
        size_t reports;
    } cases[] = {{"leaves", 42, 1}, {"ignores", 10, 0}, {"before", 13, 1}, {"once", 128 + SIGTERM, 2},
                 {"after", 13, 0},  {"again", 13, 1},   {"chains", 13, 1}, {"chains again", 13, 1}};
    for (size_t i = 0; i < STINTI_COUNT_OF(cases); i++) {
        CHECK_EQUAL(RUN("STINT_ENABLED=0", SCENARIO(has_its_own_handler), cases[i].style).status,
                    cases[i].status);
        outcome run =
            RUN("STINT_SIGNALS=1", "STINT_OUTPUT=stdout", SCENARIO(has_its_own_handler), cases[i].style);
        CHECK_EQUAL(run.status, cases[i].status);
        CHECK_OCCURS(run.out, "signal 15", cases[i].reports);
        CHECK_OCCURS(run.out, "\nmain ", cases[i].reports + (cases[i].status < 20));
    }
}

static void has_a_small_signal_stack(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    /* The kernel saves the registers once, and the dynamic linker may do so again. */
    size_t registers = (size_t)stinti_max((int64_t)getauxval(AT_MINSIGSTKSZ), 4096);
    size_t size = !IS_POSIX && runs_natively() ? 2 * registers + 1024 : 64 << 10;
    char *memory = mmap(NULL, 8 * page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = memory + 8 * page, .ss_size = size};
    struct sigaction action = {.sa_handler = leave_at_once, .sa_flags = SA_ONSTACK};
    CHECK(!mprotect(memory, 8 * page, PROT_NONE) && !sigaltstack(&stack, NULL) &&
          !sigaction(SIGSEGV, &action, NULL));
    STINT_SCOPE(perf, "main");
    touch_forbidden_page();
}

static void the_report_does_not_overflow_the_programs_signal_stack(void) {
    check_report(RUN(WITH_SIGNALS, SCENARIO(has_a_small_signal_stack)), 43, SIGSEGV);
}

static void linger_and_die(int number) {
    sleep_for(100); /* NOLINT(bugprone-signal-handler): it only calls nanosleep */
    signal(number, SIG_DFL);
}

static void has_a_slow_crash_handler(void) {
    signal(SIGSEGV, linger_and_die);
    STINT_SCOPE(perf, "main");
    wait_for_file("p.json");
    touch_forbidden_page();
}

static void no_checkpoint_replaces_the_report_of_a_crash(void) {
    check_report(RUN(WITH_SIGNALS, "STINT_CHECKPOINT=1ms", SCENARIO(has_a_slow_crash_handler)), 128 + SIGSEGV,
                 SIGSEGV);
}

/* Leaves stdout a full pipe that nobody reads. */
static void clog_stdout(void) {
    CHECK(!fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK));
    while (write(STDOUT_FILENO, "clog", 4) > 0) continue;
    fcntl(STDOUT_FILENO, F_SETFL, 0);
}

static void exits_while_another_thread_dies(void) {
    STINT_SCOPE(perf, "main");
    clog_stdout();
    start_thread(crash, NULL);
    wait_for_file("p.json");
    exit(0);
}

static void a_clogged_stream_does_not_save_a_dying_program(void) {
    CHECK(!mkfifo("fifo", 0600));
    outcome run = RUN(TO_FILE ",stdout", "STINT_SIGNALS=1", "sh", "-c", "exec \"$@\" 1<>fifo", "sh",
                      SCENARIO(exits_while_another_thread_dies));
    check_report(run, 128 + SIGSEGV, SIGSEGV);
}

static void *write_for_ever(void *unused) {
    for (;;) {
        STINT_SCOPE(perf, "lap");
        stint_write("other.json");
    }
    return unused;
}

static void busy_reporting(void) {
    STINT_SCOPE(perf, "main");
    start_thread(write_for_ever, NULL);
    write_file("ready", "");
    write_for_ever(NULL);
}

static void a_signal_in_the_middle_of_a_report_is_reported(void) {
    for (int round = 0; round < rounds(20); round++) {
        outcome run =
            START(WITH_SIGNALS, "STINT_CHECKPOINT=1ms", "STINT_SAMPLE=1ms", SCENARIO(busy_reporting));
        check_report(kill_when_ready(run, SIGTERM), 128 + SIGTERM, SIGTERM);
    }
}

static const named_function tests[] = {NAMED(a_signal_from_outside_is_reported_and_kills),
                                       NAMED(a_crash_is_reported_on_any_thread),
                                       NAMED(a_crash_inside_the_allocator_is_reported),
                                       NAMED(the_programs_own_handling_is_kept),
                                       NAMED(the_report_does_not_overflow_the_programs_signal_stack),
                                       NAMED(no_checkpoint_replaces_the_report_of_a_crash),
                                       NAMED(a_clogged_stream_does_not_save_a_dying_program),
                                       NAMED(a_signal_in_the_middle_of_a_report_is_reported),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(waits_to_be_killed),
                                           NAMED(crashes),
                                           NAMED(corrupts_the_heap),
                                           NAMED(has_its_own_handler),
                                           NAMED(has_a_small_signal_stack),
                                           NAMED(exits_while_another_thread_dies),
                                           NAMED(has_a_slow_crash_handler),
                                           NAMED(busy_reporting),
                                           NO_MORE};
const suite signals_suite = {"signals", tests, scenarios};
