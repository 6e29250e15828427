/* Where reports go, and what happens when they cannot. */
#include "host.h"

#include <sys/utsname.h>

static void ends_with_five(void) {
    one_lap("work");
    exit(5);
}

static void names_hold_the_pid_rank_and_host(void) {
    struct utsname names;
    CHECK(!uname(&names));
    outcome run = RUN("STINT_OUTPUT=%h-%r-%p-100%%-%x.json", SCENARIO(ends_with_five));
    const stinti_profile *profile =
        load_profile(format_text("%s-0-%d-100%%-%%x.json", names.nodename, run.pid));
    CHECK_TEXT(profile->run.host, names.nodename);
    CHECK_EQUAL(profile->run.rank, STINT_UNAVAILABLE);
}

static void a_launcher_adds_the_rank(void) {
    static const char *const launchers[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < STINTI_COUNT_OF(launchers); i++) {
        enter_fresh_folder();
        CHECK(!mkdir("a.b", 0700));
        outcome run = RUN(format_text("%s=12", launchers[i]),
                          TO_FILE ",a.b/text,r%r.txt,%p.txt,%%r.txt,/dev/null", SCENARIO(ends_with_five));
        CHECK_TEXT(run.err, "");
        CHECK_EQUAL(load_profile("p.12.json")->run.rank, 12);
        CHECK(file_exists("a.b/text.12") && file_exists("r12.txt") && file_exists("%r.12.txt"));
        CHECK(file_exists(format_text("%d.txt", run.pid)));
    }
}

static void shared_memory_is_an_ordinary_folder(void) {
    char folder[] = "/dev/shm/stint-test-XXXXXX";
    if (!mkdtemp(folder)) skip_test("a writable /dev/shm");
    RUN("PMI_RANK=3", format_text("STINT_OUTPUT=%s/p.json", folder), SCENARIO(ends_with_five));
    CHECK_CONTAINS(RUN("sh", "-c", "ls \"$0\"; rm -r \"$0\"", folder).out, "p.3.json");
}

static void check_fallback(outcome run, const char *cause) {
    CHECK_EQUAL(run.status, 5);
    CHECK_OCCURS(run.err, "cannot write", 1);
    CHECK_CONTAINS(run.err, cause);
    CHECK_OCCURS(run.err, "\nwork ", 1);
}

static void an_unwritable_path_falls_back_to_stderr(void) {
    static const char *const cases[][2] = {{"missing/p.json", "No such file"},
                                           {"file/p.json", "Not a directory"},
                                           {".", "Is a directory"},
                                           {"/dev/full", "No space left"},
                                           {"loop", "Too many symbolic links"},
                                           {"fifo", "No such device or address"},
                                           {"missing/p.json,stderr", "No such file"}};
    write_file("file", "");
    CHECK(!symlink("loop", "loop") && !mkfifo("fifo", 0600));
    for (size_t i = 0; i < STINTI_COUNT_OF(cases); i++)
        check_fallback(RUN(format_text("STINT_OUTPUT=%s", cases[i][0]), SCENARIO(ends_with_five)),
                       cases[i][1]);
    check_fallback(RUN(format_text("STINT_OUTPUT=%0300d", 0), SCENARIO(ends_with_five)), "too long");
    check_fallback(RUN(format_text("STINT_OUTPUT=%05000d", 0), SCENARIO(ends_with_five)), "too long");
    CHECK_TEXT(RUN("ls", "-A").out, "fifo\nfile\nloop\n");
}

static void limited_files(void) {
    struct rlimit limit = {700, 700};
    CHECK(!setrlimit(RLIMIT_FSIZE, &limit));
    ends_with_five();
}

static void a_file_size_limit_leaves_the_older_file(void) {
    write_file("p.json", "older");
    outcome run = RUN(TO_FILE, "sh", "-c", "{ \"$@\"; echo $? >status; } 2>&1 | cat >&2; exit $(cat status)",
                      "sh", SCENARIO(limited_files));
    check_fallback(run, "File too large");
    CHECK_TEXT(read_file("p.json"), "older");
    CHECK_EQUAL(count_files(".stint*"), 0);
}

static void closed_pipe(void) {
    signal(SIGPIPE, SIG_DFL);
    stint_end("stray");
    CHECK(stint_write("stdout,stderr"));
    ends_with_five();
}

static void a_closed_pipe_does_not_end_the_program(void) {
    int ends[2];
    CHECK(!pipe(ends) && !close(ends[0]) && dup2(ends[1], 9) == 9);
    CHECK_EQUAL(
        RUN("STINT_OUTPUT=stderr,p.json", "sh", "-c", "exec \"$@\" 2>&9", "sh", SCENARIO(closed_pipe)).status,
        5);
    CHECK_ROW(load_profile("p.json"), "work", 1, 0, 0);
    check_fallback(RUN("STINT_OUTPUT=stdout", "sh", "-c", "exec \"$@\" >&9", "sh", SCENARIO(closed_pipe)),
                   "Broken pipe");
}

static void links_and_permissions_are_kept(void) {
    struct stat status;
    CHECK(!mkdir("runs", 0700) && !symlink("runs/latest", "p.json") && !symlink("first.json", "runs/latest"));
    RUN(TO_FILE, SCENARIO(ends_with_five));
    CHECK(!chmod("runs/first.json", 0600));
    outcome run = RUN(TO_FILE, SCENARIO(ends_with_five));
    CHECK_EQUAL(load_profile("runs/first.json")->run.pid, run.pid);
    CHECK(!lstat("p.json", &status) && S_ISLNK(status.st_mode));
    CHECK(!stat("p.json", &status) && (status.st_mode & 0777) == 0600);
}

static void pipes_and_descriptors_are_written_not_replaced(void) {
    char text[8192] = "";
    CHECK(!mkfifo("fifo", 0600));
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    write_file("log", "earlier\n");
    outcome run =
        RUN("STINT_OUTPUT=fifo,/dev/fd/9", "sh", "-c", "exec \"$@\" 9>>log", "sh", SCENARIO(ends_with_five));
    CHECK_TEXT(run.err, "");
    CHECK(read(reader, text, sizeof text - 1) > 0);
    CHECK_CONTAINS(text, "\nwork ");
    CHECK_TEXT(read_file("log"), format_text("earlier\n%s", text));
}

static void long_report(void) {
    CHECK(!fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK) && fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 4096) > 0);
    for (int i = 0; i < 90; i++) one_lap(format_text("region %04d %0100d", i, 0));
}

static void a_slow_reader_of_a_nonblocking_pipe_gets_everything(void) {
    outcome run =
        RUN("STINT_OUTPUT=stdout", "sh", "-c", "\"$@\" | { sleep 0.1; cat; }", "sh", SCENARIO(long_report));
    CHECK_TEXT(run.err, "");
    CHECK_OCCURS(run.out, "\nregion 0", 90);
}

static const named_function tests[] = {NAMED(names_hold_the_pid_rank_and_host),
                                       NAMED(a_launcher_adds_the_rank),
                                       NAMED(shared_memory_is_an_ordinary_folder),
                                       NAMED(an_unwritable_path_falls_back_to_stderr),
                                       NAMED(a_file_size_limit_leaves_the_older_file),
                                       NAMED(a_closed_pipe_does_not_end_the_program),
                                       NAMED(links_and_permissions_are_kept),
                                       NAMED(pipes_and_descriptors_are_written_not_replaced),
                                       NAMED(a_slow_reader_of_a_nonblocking_pipe_gets_everything),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(ends_with_five), NAMED(limited_files), NAMED(closed_pipe),
                                           NAMED(long_report), NO_MORE};
const suite destinations_suite = {"destinations", tests, scenarios};
