/* Each thing that stint asks of the system can be refused. */
#include "host.h"
#include "interception.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

STINT_BUNDLE(thorough, wall_clock, cpu_clock, peak_rss, page_rss, region_peak_rss, read_chars);

enum { REGIONS = 150, LAPS = 20 };

static void *fill_tree(void *unused) {
    STINT_SCOPE(thorough, "tree");
    for (int i = 0; i < REGIONS * LAPS; i++) {
        char label[16];
        snprintf(label, sizeof label, "%d", i % REGIONS);
        stint_begin(label);
        stint_end(label);
    }
    perf request = perf_start_async("request");
    perf_stop(&request);
    return unused;
}

/* It maps, opens and writes nothing of its own, so that every such call is stint's. With an argument it waits
 * for a checkpoint, unless a call has failed. */
static void asks_for_nothing(void) {
    static _Alignas(4096) char stack[1 << 20];
    pthread_attr_t attributes;
    pthread_t thread;
    fill_tree(NULL);
    stint_mark();
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, sizeof stack));
    CHECK(!pthread_create(&thread, &attributes, fill_tree, NULL));
    join_thread(thread);
    stint_write("during.json");
    if (*scenario_argument(0)) WAIT_UNTIL(file_exists("p.json") || file_exists("struck"));
    struct iovec result = {"result", 6};
    CHECK_EQUAL(writev(STDOUT_FILENO, &result, 1), 6);
    exit(5);
}

static struct {
    int number, error;
    bool lasts; /* all later calls fail too */
    atomic_bool has_started, has_struck;
    atomic_int calls_to_go;
} fault;

/* stint's first call asks about the cycle counter; those before it are the loader's. */
static int fail_one(int number, const unsigned long long *arguments) {
    if (number == SYS_prctl && arguments[0] == PR_GET_TSC) fault.has_started = true;
    if (number == SYS_exit_group) fault.has_started = false;
    if (number != fault.number || !fault.has_started ||
        (number == SYS_write && arguments[0] == STDERR_FILENO))
        return 0;
    if (fault.calls_to_go-- != 0 && !(fault.lasts && fault.has_struck)) return 0;
    fault.has_struck = true;
    write_file("struck", "");
    return fault.error;
}

static bool is_complete(const stinti_profile *profile) {
    static const char *const components[] = {"cpu_clock", "peak_rss", "page_rss", "region_peak_rss",
                                             "read_chars"};
    bool has_all = profile->run.ended == STINTI_ENDED_EXIT && profile->regions.count == REGIONS + 2 &&
                   file_exists("during.json") && file_exists("p.txt");
    for (size_t i = 0; has_all && i < STINTI_COUNT_OF(components); i++)
        has_all = has_metric(profile, "tree", components[i]) &&
                  metric_at(profile, "tree", components[i])->statistics.laps == 2;
    for (int i = 0; has_all && i < REGIONS; i++) {
        const char *path = format_text("tree/%d", i);
        has_all = has_metric(profile, path, "wall_clock") &&
                  metric_at(profile, path, "wall_clock")->statistics.laps == 2 * LAPS;
    }
    return has_all;
}

static bool names_cause(const char *text) {
    return strstr(text, strerror(fault.error)) || (fault.error == ENOMEM && strstr(text, "out of memory"));
}

/* Either nothing is lost, or the cause is named. */
static void fail_each(int number, int error, bool lasts) {
    const int numbers[] = {number, SYS_prctl, SYS_exit_group};
    int named = 0;
    fault.number = number, fault.error = error, fault.lasts = lasts;
    intercept_calls(numbers, STINTI_COUNT_OF(numbers), fail_one);
    for (int call = 0; !call || fault.has_struck; call++) {
        enter_fresh_folder();
        fault.calls_to_go = call;
        fault.has_struck = false;
        outcome run = RUN(TO_FILE ",p.txt", "STINT_SIGNALS=1", "STINT_TIMELINE=300",
                          lasts ? "STINT_CHECKPOINT=off" : "STINT_CHECKPOINT=8ms", SCENARIO(asks_for_nothing),
                          lasts ? "" : "checkpoint");
        failure_context = format_text("%s\nwhen call %d failed", failure_context, call);
        CHECK_EQUAL(run.status, 5);
        CHECK_TEXT(run.out, "result");
        CHECK_EQUAL(count_files(".stint*"), 0);
        if (file_exists("during.json")) load_profile("during.json");
        const stinti_profile *profile = file_exists("p.json") ? load_profile("p.json") : NULL;
        bool is_named = names_cause(run.err) || (profile && names_cause(read_file("p.json")));
        CHECK(is_named || (profile && is_complete(profile)));
        CHECK(fault.has_struck || !is_named);
        named += is_named;
    }
    CHECK(named);
}

static void each_mapping_fails(void) { fail_each(SYS_mmap, ENOMEM, false); }
static void each_open_fails(void) { fail_each(SYS_openat, EMFILE, false); }
static void each_write_fails(void) { fail_each(SYS_write, EIO, false); }
static void each_rename_fails(void) { fail_each(SYS_renameat, EROFS, false); }
static void memory_ends_at_each_mapping(void) { fail_each(SYS_mmap, ENOMEM, true); }
static void the_disk_fills_at_each_write(void) { fail_each(SYS_write, ENOSPC, true); }

static void exhausts_its_address_space(void) {
    STINT_SCOPE(perf, "main");
    fill_tree(NULL);
    struct rlimit limit = {256 * STINTI_MIB, 256 * STINTI_MIB};
    CHECK(!setrlimit(RLIMIT_AS, &limit));
    for (size_t size = STINTI_MIB; size >= 4096; size /= 2)
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) continue;
    for (int i = 0; i < 5000; i++) {
        char label[16];
        snprintf(label, sizeof label, "late %d", i);
        one_lap(label);
    }
    CHECK(stint_write("during.json"));
    if (*scenario_argument(0)) abort();
    exit(5);
}

static void the_last_report_needs_no_new_address_space(void) {
    for (int aborts = 0; aborts < 2; aborts++) {
        enter_fresh_folder();
        outcome run = RUN(TO_FILE ",stderr", "STINT_VIEW=tree,flat,summary", "STINT_SIGNALS=1",
                          SCENARIO(exhausts_its_address_space), aborts ? "abort" : "");
        CHECK_EQUAL(run.status, aborts ? 128 + SIGABRT : 5);
        CHECK_CONTAINS(run.err, "out of memory: left out");
        CHECK_LACKS(run.err, "lacks some parts");
        CHECK_ROW(load_profile("p.json"), "main/tree/149", LAPS, 0, 0);
    }
}

static atomic_int data, reused;

/* As another thread might, between the opening of a draft and its first write. */
static int reuse_descriptor(int number, const unsigned long long *arguments) {
    (void)number;
    reused = (int)arguments[0];
    return dup2(data, reused) < 0 ? errno : EPERM;
}

static void loses_a_descriptor(void) {
    const int numbers[] = {SYS_fchmod};
    data = open("data", O_WRONLY);
    intercept_calls(numbers, 1, reuse_descriptor);
    one_lap("work");
    CHECK(stint_write("p.json"));
    CHECK_TEXT(read_file("data"), "");
    CHECK_EQUAL(write(reused, "still open", 10), 10);
}

static void a_descriptor_that_the_program_reuses_is_left_alone(void) {
    write_file("data", "");
    write_file("p.json", "older");
    outcome run = RUN(SCENARIO(loses_a_descriptor));
    if (run.status == 77) skip_test("seccomp's user notification (Linux 5.5)");
    CHECK_EQUAL(run.status, 0);
    CHECK_CONTAINS(run.err, "Bad file descriptor");
    CHECK_TEXT(read_file("p.json"), "older");
}

static const named_function tests[] = {NAMED(a_descriptor_that_the_program_reuses_is_left_alone),
                                       NAMED(each_mapping_fails),
                                       NAMED(each_open_fails),
                                       NAMED(each_write_fails),
                                       NAMED(each_rename_fails),
                                       NAMED(memory_ends_at_each_mapping),
                                       NAMED(the_disk_fills_at_each_write),
                                       NAMED(the_last_report_needs_no_new_address_space),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(asks_for_nothing), NAMED(loses_a_descriptor),
                                           NAMED(exhausts_its_address_space), NO_MORE};
const suite shortages_suite = {"shortages", tests, scenarios};
