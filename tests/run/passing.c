/* The command finds its streams, signals, terminal and privileges as it would without stint. */
#include "watched.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, PATIENCE = 20000 };

static void run_arguments(void) {
    char *words[16] = {NULL};
    for (int i = 0; i < 15 && *scenario_argument(i); i++) words[i] = (char *)scenario_argument(i);
    if (words[0]) execvp(words[0], words);
    FAIL("cannot run it: %s", strerror(errno));
}

static void streams_and_status_pass(void) {
    outcome run = RUN("sh", "-c", "echo in | " STINT " run -o r.txt sh -c 'cat; echo err >&2; exit 7'");
    CHECK_EQUAL(run.status, 7);
    CHECK_TEXT(run.out, "in\n");
    CHECK_TEXT(run.err, "err\n");
    CHECK_CONTAINS(read_file("r.txt"), "exit status 7");
    CHECK_TEXT(RUN(STINT, "run", "ls", "/proc/self/fd").out, RUN("ls", "/proc/self/fd").out);
    CHECK_TEXT(RUN(STINT, "run", "echo", "-o", "--help").out, "-o --help\n");
    CHECK_EQUAL(RUN("sh", "-c", STINT " run sh -c 'exit 0' <&- >&- 2>&-").status, 0);
}

static void what_cannot_run_is_named(void) {
    outcome run = RUN(STINT, "run", "-o", "p.json", "no-such-command");
    CHECK_EQUAL(run.status, 127);
    CHECK_TEXT(run.err, "stint: cannot run no-such-command: command not found\n");
    CHECK_CONTAINS(RUN(STINT, "run", "make -j4").err, "give: sh -c");
    CHECK(!file_exists("p.json"));
    write_file("plain", "true\n");
    run = RUN(STINT, "run", "./plain");
    CHECK_EQUAL(run.status, 126);
    CHECK_CONTAINS(run.err, "./plain: Permission denied");
    CHECK_CONTAINS(RUN(STINT, "run", "sh", "-c", "exit 127").err, "exit status 127");
}

static void bad_usage_runs_nothing(void) {
    static const char *const options[][2] = {
        {"-o", "missing/p.json"}, {"-o", "."},           {"--jobs", "0"},  {"--memory", "lots"},
        {"--watch", "mixed"},     {"--interval", "1ns"}, {"--colour", "x"}};
    for (size_t i = 0; i < STINTI_COUNT_OF(options); i++) {
        outcome run = RUN(STINT, "run", options[i][0], options[i][1], "touch", "ran");
        CHECK_EQUAL(run.status, 2);
        CHECK_CONTAINS(run.err, options[i][i < 2]);
        CHECK(!file_exists("ran"));
    }
    CHECK_EQUAL(RUN(STINT, "run").status, 2);
    CHECK_CONTAINS(RUN(STINT, "run", "--help").out, "--memory SIZE");
}

static void a_report_that_loses_its_file_goes_to_stderr(void) {
    CHECK(!mkdir("out", 0700));
    outcome run = RUN(STINT, "run", "-o", "out/p.json", "rmdir", "out");
    CHECK_EQUAL(run.status, 2);
    CHECK_CONTAINS(run.err, "cannot write out/p.json");
    CHECK_CONTAINS(run.err, "peak RSS");
}

static void a_reused_pid_keeps_the_earlier_file(void) {
    CHECK_EQUAL(RUN(STINT, "run", "-o", "%p.json", "sh", "-c", "touch $$.json").status, 0);
    CHECK_EQUAL(count_files("*-1.json"), 1);
}

static void await_file(const char *path) {
    for (int waited = 0; !file_exists(path); waited++, usleep(1000)) CHECK(waited < PATIENCE);
}

static void signals_reach_the_command_and_are_reported(void) {
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP, SIGUSR1};
    for (size_t i = 0; i < STINTI_COUNT_OF(signals); i++) {
        enter_fresh_folder();
        signal(signals[i], SIG_DFL);
        outcome run = START(STINT, "run", "-o", "p.json", "sh", "-c", ": >ready; exec sleep 100");
        await_file("ready");
        kill(run.pid, signals[i]);
        CHECK_EQUAL(finish_command(run).status, 128 + signals[i]);
        CHECK_EQUAL(load_profile("p.json")->run.ended, STINTI_ENDED_SIGNAL);
        CHECK_EQUAL(load_profile("p.json")->run.signal, signals[i]);
    }
    CHECK_CONTAINS(RUN(STINT, "run", "sh", "-c", "kill -KILL $$").err, "killed by signal 9 (SIGKILL)");
}

static void killing_stint_kills_the_command(void) {
    int status;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    outcome run = START(STINT, "run", "sh", "-c", "echo $$ >pid; : >ready; exec sleep 20");
    await_file("ready");
    kill(run.pid, SIGKILL);
    CHECK(waitpid(run.pid, &status, 0) > 0 && wait(&status) == strtol(read_file("pid"), NULL, 10));
    CHECK(WIFSIGNALED(status));
}

static void with_odd_signals(void) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGCHLD, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    run_arguments();
}

static void ignored_and_blocked_signals_stay_so(void) {
    outcome run = RUN(SCENARIO(with_odd_signals), STINT, "run", "grep", "^Sig[BI]", "/proc/self/status");
    CHECK_EQUAL(run.status, 0);
    CHECK_TEXT(run.out, RUN(SCENARIO(with_odd_signals), "grep", "^Sig[BI]", "/proc/self/status").out);
    CHECK_CONTAINS(run.out, "SigBlk");
}

static void traced_processes_get_their_signals_and_stops(void) {
    const char *script = "./workload signal_self 0 100; ./workload hold 1 300 & sleep 0.1; kill -STOP $!; "
                         "sleep 0.4; kill -0 $! && kill -CONT $! && wait $! && echo resumed";
    link_workload();
    CHECK_TEXT(RUN(STINT, "run", "sh", "-c", script).out, "caught 1000\nresumed\n");
    CHECK_TEXT(RUN(STINT, "run", "--watch", "trace", "sh", "-c", script).out, "caught 1000\nresumed\n");
}

/* Types into a terminal, and reads from it until `expected` appears. */
static void converse(int terminal, const char *typed, const char *expected) {
    static char screen[16384];
    size_t size = 0;
    CHECK(write(terminal, typed, strlen(typed)) >= 0);
    for (failure_context = screen, *screen = '\0'; !strstr(screen, expected); screen[size] = '\0') {
        struct pollfd input = {terminal, POLLIN, 0};
        if (poll(&input, 1, PATIENCE) != 1 || size + 1 == sizeof screen ||
            read(terminal, screen + size++, 1) != 1)
            FAIL("'%s' did not appear", expected);
    }
}

static int open_shell(void) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(terminal >= 0 && !grantpt(terminal) && !unlockpt(terminal));
    if (fork()) return terminal;
    setsid();
    int own = open(ptsname(terminal), O_RDWR);
    close(terminal);
    for (int stream = 0; stream < 3; stream++) dup2(own, stream);
    signal(SIGINT, SIG_DFL);
    signal(SIGTSTP, SIG_DFL);
    execlp("env", "env", "PS1=prompt>", "ENV=", "sh", "-i", (char *)NULL);
    _exit(127);
}

static void the_terminal_works(void) {
    link_workload();
    write_file("ask", "echo question; read answer; echo \"got $answer\"; exit 5\n");
    int terminal = open_shell();
    converse(terminal, "", "prompt>");
    for (int i = 0; i < 2; i++) {
        const char *stint = format_text("%s run --watch %s", STINT, i ? "trace" : "auto");
        converse(terminal, format_text("%s sh ask\n", stint), "question");
        converse(terminal, "\032", "prompt>");
        converse(terminal, "jobs\n", "Stopped");
        converse(terminal, "fg\nyes\n", "got yes");
        converse(terminal, "", "exit status 5");
        converse(terminal, "echo status=$?\n", "status=5");
        converse(terminal, format_text("%s ./workload count_interrupts 0 200\n", stint), "listening");
        converse(terminal, "\003", "caught 1\r");
        converse(terminal, "", "prompt>");
    }
    close(terminal);
}

static void without_ptrace(void) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 2, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_kcmp, 1, 0),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)};
    struct sock_fprog filter = {STINTI_COUNT_OF(rules), rules};
    CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    run_arguments();
}

static void polling_takes_over_where_tracing_is_refused(void) {
    for (int i = 0; i < 2; i++) {
        const struct stinti_processes *seen =
            watched(RUN(SCENARIO(without_ptrace), STINT, "run", "-o", "p.json", "-o", "stderr", "--watch",
                        i ? "trace" : "auto", WORKLOAD, "borrow", "40", "300"));
        CHECK_BETWEEN(seen->peak.rss, MIB(40), MIB(46));
        CHECK_CONTAINS(report, i ? "polling instead" : "The kernel refused");
    }
}

static void without_root(void) {
    CHECK(geteuid() || (!setgid(NOBODY) && !setuid(NOBODY)));
    run_arguments();
}

/* The build folder may be closed to other users. */
static void copy_programs(void) {
    CHECK_EQUAL(
        RUN("sh", "-c", "cp \"$0\" stint && cp \"$1\" workload && chmod 777 .", STINT, WORKLOAD).status, 0);
}

static void an_ordinary_user_gets_exact_peaks_and_hears_of_unreadable_processes(void) {
    copy_programs();
    const struct stinti_processes *seen =
        watched(RUN(SCENARIO(without_root), "./stint", "run", "-o", "p.json", "-o", "stderr", "sh", "-c",
                    "./workload hide 60 500 & ./workload spike 16 400; wait"));
    CHECK(process_with(seen, "spike")->exact);
    CHECK_BETWEEN(process_with(seen, "spike")->peak_rss, MIB(16), MIB(20));
    CHECK_BETWEEN(seen->peak.pss, MIB(60), MIB(85));
    CHECK_CONTAINS(report, "1 of the processes could not be read");
}

/* As root, the program belongs to a third user; otherwise it is the same to both runs anyway. */
static void set_uid_programs_keep_their_privileges(void) {
    const char *script = "./slow_shell slow ./id -u; true";
    copy_programs();
    write_file("slow", "sleep 0.2; exec \"$@\"\n");
    CHECK_EQUAL(
        RUN("sh", "-c", "cp /bin/sh slow_shell; cp $(command -v id) .; chown 65533 id; chmod u+s id").status,
        0);
    outcome plain = RUN(SCENARIO(without_root), "sh", "-c", script);
    CHECK(*plain.out);
    CHECK_TEXT(RUN(SCENARIO(without_root), "./stint", "run", "sh", "-c", script).out, plain.out);
    CHECK_TEXT(RUN("./stint", "run", "sh", "-c", script).out, RUN("sh", "-c", script).out);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {
        NAMED(streams_and_status_pass),
        NAMED(what_cannot_run_is_named),
        NAMED(bad_usage_runs_nothing),
        NAMED(a_report_that_loses_its_file_goes_to_stderr),
        NAMED(a_reused_pid_keeps_the_earlier_file),
        NAMED(signals_reach_the_command_and_are_reported),
        NAMED(killing_stint_kills_the_command),
        NAMED(ignored_and_blocked_signals_stay_so),
        NAMED(traced_processes_get_their_signals_and_stops),
        NAMED(the_terminal_works),
        NAMED(polling_takes_over_where_tracing_is_refused),
        NAMED(an_ordinary_user_gets_exact_peaks_and_hears_of_unreadable_processes),
        NAMED(set_uid_programs_keep_their_privileges),
        NO_MORE};
    static const named_function scenarios[] = {NAMED(with_odd_signals), NAMED(without_ptrace),
                                               NAMED(without_root), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
