/* A program that closes or reuses stdout and stderr keeps its data, and its user gets the report. */
#include "host.h"

#include <sched.h>
#include <sys/socket.h>

#define IN_SHELL(script) "sh", "-c", script, "sh"
/* Each stream is a pipe of its own. */
#define THROUGH_PIPES IN_SHELL("{ \"$@\" 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat")

#if defined(__GLIBC__) && !defined(STINT_POSIX)
enum { IS_GLIBC_LINUX = true };
#else
enum { IS_GLIBC_LINUX = false };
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

static void replaces_its_log(void) {
    CHECK(!close(2) && !unlink("log"));
    CHECK_EQUAL(open("log", O_WRONLY | O_CREAT, 0600), 2);
    work();
}

static void a_new_file_with_the_old_name_and_inode_is_left_alone(void) {
    if (IS_POSIX) skip_test("the generations of inodes");
    CHECK_EQUAL(RUN(IN_SHELL("exec \"$@\" 2>log"), SCENARIO(replaces_its_log)).status, 0);
    CHECK_TEXT(read_file("log"), "");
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
    CHECK_OCCURS(IS_GLIBC_LINUX ? run.err : spare_file(), "\nwork ", 1);
    if (IS_GLIBC_LINUX) CHECK_CONTAINS(run.out, "result\nstint: ");
    if (IS_GLIBC_LINUX) CHECK_EQUAL(count_files("stint.*"), 0);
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

static void lists_descriptors(void) {
    const struct rlimit limit = {strtoul(scenario_argument(0), NULL, 10), 1024};
    bool was_open[1024];
    for (int i = 0; i < 1024; i++) was_open[i] = fcntl(i, F_GETFD) >= 0;
    CHECK(!setrlimit(RLIMIT_NOFILE, &limit));
    STINT_SCOPE(perf, "main");
    for (int i = 0; i < 1024; i++)
        if (!was_open[i] && fcntl(i, F_GETFD) >= 0) printf("%d\n", i);
}

static void kept_descriptors_avoid_the_numbers_that_people_type(void) {
    static const char *const limits[] = {"1024", "256", "64", "20"};
    if (!HAS_RESIDENT_SIZE) skip_test("a component that keeps a descriptor");
    for (size_t i = 0; i < STINTI_COUNT_OF(limits); i++) {
        char *numbers = format_text("%s", RUN(SCENARIO(lists_descriptors), limits[i]).out);
        CHECK(*numbers);
        for (long number; (number = strtol(numbers, &numbers, 10));)
            CHECK(number > 12 && number % 50 > 1 && number != 99 && number != 255);
    }
}

/* Also takes away the descriptors that stint keeps, so that the background thread must open files. */
static void counts_on_the_lowest_descriptor(void) {
    STINT_SCOPE(perf, "main");
    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    for (int checkpoints = 0; checkpoints < rounds(100); checkpoints += !unlink("p.json")) {
        close(0);
        sched_yield();
        CHECK_EQUAL(open("/dev/null", O_RDONLY), 0);
    }
}

static void samples_and_checkpoints_leave_the_lowest_descriptor_free(void) {
    if (!IS_GLIBC_LINUX || !runs_natively() || syscall(436, 9999, 9999, 0))
        skip_test("glibc and close_range (Linux 5.9)");
    outcome run =
        RUN(TO_FILE, "STINT_SAMPLE=1ms", "STINT_CHECKPOINT=1ms", SCENARIO(counts_on_the_lowest_descriptor));
    CHECK_EQUAL(metric_at(quiet_profile(run), "main", "page_rss")->flags & STINTI_OTHER_THREADS, 0);
}

static const named_function tests[] = {NAMED(a_file_in_place_of_stderr_is_left_alone),
                                       NAMED(a_file_in_place_of_stdout_is_left_alone),
                                       NAMED(a_process_without_stderr_reports_to_a_file),
                                       NAMED(a_new_file_with_the_old_name_and_inode_is_left_alone),
                                       NAMED(a_redirection_is_followed_on_request),
                                       NAMED(streams_that_are_closed_at_exit_get_the_report),
                                       NAMED(a_daemon_that_closes_its_pipe_lets_the_reader_go),
                                       NAMED(kept_descriptors_avoid_the_numbers_that_people_type),
                                       NAMED(samples_and_checkpoints_leave_the_lowest_descriptor_free),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(reuses_a_stream),
                                           NAMED(replaces_its_log),
                                           NAMED(closes_at_exit),
                                           NAMED(becomes_a_daemon),
                                           NAMED(lists_descriptors),
                                           NAMED(counts_on_the_lowest_descriptor),
                                           NO_MORE};
const suite streams_suite = {"streams", tests, scenarios};
