/* A program that closes or reuses stdout and stderr keeps its data, and its user gets the report. */
#include "host.h"

#include <sys/socket.h>

#define IN_SHELL(script) "sh", "-c", script, "sh"
/* Each stream is a pipe of its own. */
#define THROUGH_PIPES IN_SHELL("{ \"$@\" 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat")

#if defined(__GLIBC__) && !defined(STINT_POSIX)
enum { SEES_EXIT_BEGIN = true };
#else
enum { SEES_EXIT_BEGIN = false };
#endif

static const char *spare_file(void) {
    CHECK_EQUAL(count_files("stint.*.txt"), 1);
    return RUN("sh", "-c", "cat stint.*.txt").out;
}

static void check_report(const char *text) {
    CHECK_OCCURS(text, "\nwork ", 1);
    CHECK_OCCURS(text, "\"stray\"", 1);
}

static void work(void) {
    one_lap("work");
    stint_end("stray");
}

static void reuses_a_stream(void) {
    int stream = (int)strtol(scenario_argument(0), NULL, 10), ends[2];
    const char *way = scenario_argument(1);
    if (!strcmp(way, "open") || !strcmp(way, "append")) {
        close(stream);
        CHECK_EQUAL(open("data", *way == 'o' ? O_RDWR : O_WRONLY | O_APPEND), stream);
    } else if (!strcmp(way, "dup2")) {
        CHECK_EQUAL(dup2(open("data", O_WRONLY), stream), stream);
    } else if (!strcmp(way, "freopen")) {
        CHECK(freopen("data", "r+", stream == 1 ? stdout : stderr));
    } else {
        char byte;
        CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends) && dup2(ends[0], stream) == stream);
        work();
        stint_write(stream == 1 ? "stdout" : "none");
        CHECK(recv(ends[1], &byte, 1, MSG_DONTWAIT) < 0);
    }
    CHECK(!chdir("/"));
    work();
}

static const char *const ways[] = {"open", "append", "dup2", "freopen", "socket"};

static void a_file_in_place_of_stderr_is_left_alone(void) {
    for (size_t i = 0; i < STINTI_COUNT_OF(ways); i++) {
        enter_fresh_folder();
        write_file("data", "RECORDS\n");
        CHECK_EQUAL(RUN(IN_SHELL("exec \"$@\" 2>log"), SCENARIO(reuses_a_stream), "2", ways[i]).status, 0);
        check_report(read_file("log"));
        check_report(RUN(IN_SHELL("\"$@\" 2>&1 | cat"), SCENARIO(reuses_a_stream), "2", ways[i]).out);
        RUN(IN_SHELL("exec \"$@\" 2>/dev/null"), SCENARIO(reuses_a_stream), "2", ways[i]);
        CHECK_EQUAL(count_files("stint.*"), 0);
        outcome run = RUN(THROUGH_PIPES, SCENARIO(reuses_a_stream), "2", ways[i]);
        CHECK_TEXT(run.out, "");
        check_report(spare_file());
        CHECK_TEXT(read_file("data"), "RECORDS\n");
    }
}

static void a_file_in_place_of_stdout_is_left_alone(void) {
    write_file("data", "RECORDS\n");
    for (size_t i = 0; i < STINTI_COUNT_OF(ways); i++) {
        outcome run = RUN("STINT_OUTPUT=stdout", SCENARIO(reuses_a_stream), "1", ways[i]);
        check_report(run.err);
        CHECK_CONTAINS(run.err, "closed or replaced");
        CHECK_TEXT(read_file("data"), "RECORDS\n");
    }
}

static void a_process_without_stderr_reports_to_a_file(void) {
    write_file("data", "RECORDS\n");
    CHECK_EQUAL(RUN(IN_SHELL("exec \"$@\" 2>&-"), SCENARIO(reuses_a_stream), "2", "open").status, 0);
    CHECK_TEXT(read_file("data"), "RECORDS\n");
    check_report(spare_file());
}

static void a_redirection_is_followed_on_request(void) {
    write_file("data", "earlier\n");
    RUN("STINT_OUTPUT=/dev/fd/2", SCENARIO(reuses_a_stream), "2", "append");
    CHECK_CONTAINS(read_file("data"), "earlier\nstint: ");
    CHECK_CONTAINS(read_file("data"), "\nwork ");
}

static void close_streams(void) {
    fclose(stdout);
    fclose(stderr);
}

static void closes_at_exit(void) {
    work();
    CHECK(!atexit(close_streams));
    printf("result\n");
}

static void streams_that_are_closed_at_exit_get_the_report(void) {
    outcome run = RUN("STINT_OUTPUT=stdout,stderr", THROUGH_PIPES, SCENARIO(closes_at_exit));
    CHECK_OCCURS(SEES_EXIT_BEGIN ? run.err : spare_file(), "\nwork ", 1);
    if (SEES_EXIT_BEGIN) CHECK_CONTAINS(run.out, "result\nstint: ");
    if (SEES_EXIT_BEGIN) CHECK_EQUAL(count_files("stint.*"), 0);
}

static void *serve(void *unused) {
    close_streams();
    wait_for_file("end of file");
    work();
    return unused;
}

static void detach(void) {
    if (!fork()) serve(NULL);
}

static void becomes_a_daemon(void) {
    const char *way = scenario_argument(0);
    if (!strcmp(way, "atexit")) {
        CHECK(!atexit(detach));
    } else if (!strcmp(way, "thread")) {
        start_thread(serve, NULL);
        pthread_exit(NULL);
    } else if (strcmp(way, "fork") != 0 || !fork()) {
        serve(NULL);
    }
}

static void a_daemon_that_closes_its_pipe_lets_the_reader_go(void) {
    static const char *const kinds[] = {"itself", "fork", "thread", "atexit"};
    for (size_t i = 0; i < (runs_natively() ? STINTI_COUNT_OF(kinds) : 2); i++) {
        enter_fresh_folder();
        /* The second pipe ends when the daemon does. */
        RUN(IN_SHELL("{ { \"$@\" 2>&1 & } | { cat; : >'end of file'; }; } 3>&1 | cat"),
            SCENARIO(becomes_a_daemon), kinds[i]);
        check_report(spare_file());
    }
}

static const named_function tests[] = {NAMED(a_file_in_place_of_stderr_is_left_alone),
                                       NAMED(a_file_in_place_of_stdout_is_left_alone),
                                       NAMED(a_process_without_stderr_reports_to_a_file),
                                       NAMED(a_redirection_is_followed_on_request),
                                       NAMED(streams_that_are_closed_at_exit_get_the_report),
                                       NAMED(a_daemon_that_closes_its_pipe_lets_the_reader_go),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(reuses_a_stream), NAMED(closes_at_exit),
                                           NAMED(becomes_a_daemon), NO_MORE};
const suite streams_suite = {"streams", tests, scenarios};
