/* Machines and users unlike the developer's: many groups, many processors, few descriptors, a closed lid. */
#include "support.h"

#include <stint/os/os.h>
#include <stint/stint.h>

#include <fcntl.h>
#include <fenv.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define TO_FILE "STINT_OUTPUT=p.json"

STINT_BUNDLE(timer, wall_clock);
STINT_BUNDLE(memory, peak_rss, region_peak_rss);
STINT_BUNDLE(task, task_clock);

enum { SPIKE = 8 << 20 };

static void spike(void) {
    char *pages = mmap(NULL, SPIKE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    memset(pages, 1, SPIKE);
    munmap(pages, SPIKE);
}

static void spikes_twice(void) {
    printf("before\n");
    for (int round = 0; round < 2; round++) {
        STINT_SCOPE(memory, "spike");
        spike();
    }
}

static void join_groups(size_t count) {
    static gid_t groups[65536];
    for (size_t i = 0; i < count; i++) groups[i] = (gid_t)(10000 + i);
    if (setgroups(count, groups)) skip_test("root");
}

/* The groups come before the memory in /proc/self/status, so each count cuts its lines somewhere else. */
static void any_number_of_groups_leaves_the_peak_readable(void) {
    spike();
    for (size_t count = 0; count < 1200; count++) {
        stinti_os_residency residency;
        join_groups(count);
        CHECK_EQUAL(stinti_os_read_residency(&residency), 0);
        CHECK(residency.peak >= SPIKE);
        CHECK_EQUAL(residency.resident, residency.anonymous + residency.file_backed + residency.shared);
    }
    join_groups(65536);
    CHECK_EQUAL(RUN(TO_FILE, SCENARIO(spikes_twice)).status, 0);
    CHECK_BETWEEN(metric_at(load_profile("p.json"), "spike", "region_peak_rss")->peak, SPIKE, 2 * SPIKE);
}

static void valgrind_repeats_no_output(void) {
    if (!have_command("valgrind")) skip_test("valgrind");
    outcome run = RUN(TO_FILE, "valgrind", "-q", "--error-exitcode=1", SCENARIO(spikes_twice));
    CHECK_EQUAL(run.status, 0);
    CHECK_TEXT(run.out, "before\n");
    CHECK(metric_at(load_profile("p.json"), "spike", "region_peak_rss")->flags & STINTI_SAMPLED_PEAK);
}

static void the_tolerance_follows_the_kernel_and_the_processors(void) {
    int64_t pages;
    CHECK_EQUAL(stinti_batch_pages("6.2.0-39-generic", "0-127\n", &pages), 256);
    CHECK_EQUAL(pages * 4096, 3 * 128 * STINTI_MIB);
    CHECK_EQUAL(stinti_batch_pages("6.12.9", "0,2-3\n", &pages), 32);
    CHECK_EQUAL(pages, 3 * 4 * 32);
    CHECK_EQUAL(stinti_batch_pages("5.15.0", "0\n", &pages), 66);
    CHECK_EQUAL(pages, 66 * 16);
}

/* smaps_rollup walks the page tables, and so is exact. */
static void the_kernel_keeps_within_the_tolerance(void) {
    CHECK_EQUAL(RUN(TO_FILE, SCENARIO(spikes_twice)).status, 0);
    const int64_t tolerance = load_profile("p.json")->memory.tolerance;
    CHECK(tolerance > 0);
    for (int round = 0; round < 200; round++) {
        stinti_os_sizes sizes = {0};
        memset(stinti_os_map(12 << 10), 1, 12 << 10);
        int64_t exact = stinti_number_after(read_file("/proc/self/smaps_rollup"), "\nRss:", 1024);
        CHECK_EQUAL(stinti_os_read_sizes(&sizes), 0);
        CHECK_BETWEEN(sizes.resident, exact - tolerance, exact + tolerance);
    }
}

enum { DESCRIPTOR_LIMIT = 64, CROWD = 80 };

static pthread_barrier_t gathering;

static void *joins_the_crowd(void *label) {
    STINT_SCOPE(task, label);
    pthread_barrier_wait(&gathering);
    pthread_barrier_wait(&gathering);
    return NULL;
}

static int count_free_descriptors(void) {
    int descriptor = open("/dev/null", O_RDONLY), count = descriptor < 0 ? 0 : 1 + count_free_descriptors();
    if (descriptor >= 0) close(descriptor);
    return count;
}

static void has_more_threads_than_descriptors(void) {
    const struct rlimit limit = {DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT};
    pthread_t threads[CROWD];
    CHECK(!setrlimit(RLIMIT_NOFILE, &limit) && !pthread_barrier_init(&gathering, NULL, CROWD + 1));
    int before = count_free_descriptors();
    for (int i = 0; i < CROWD; i++) CHECK(!pthread_create(&threads[i], NULL, joins_the_crowd, "crowd"));
    pthread_barrier_wait(&gathering);
    CHECK_BETWEEN(before - count_free_descriptors(), 0, DESCRIPTOR_LIMIT / 4.0);
    pthread_barrier_wait(&gathering);
    for (int i = 0; i < CROWD; i++) pthread_join(threads[i], NULL);
    STINT_SCOPE(task, "later");
}

static void event_counters_leave_descriptors_for_the_program(void) {
    if (stint_task_clock.record() == STINT_UNAVAILABLE) skip_test("root, or leave to call perf_event_open");
    outcome run = RUN("STINT_OUTPUT=p.json,stderr", SCENARIO(has_more_threads_than_descriptors));
    CHECK_EQUAL(run.status, 0);
    const stinti_profile *profile = load_profile("p.json");
    CHECK_EQUAL(region_at(profile, "crowd")->count, CROWD);
    CHECK_EQUAL(metric_at(profile, "crowd", "task_clock")->statistics.laps, DESCRIPTOR_LIMIT / 8);
    CHECK_EQUAL(metric_at(profile, "later", "task_clock")->statistics.laps, 1);
    CHECK_EQUAL(metric_at(profile, "crowd", "task_clock")->flags, STINTI_PARTIAL);
    CHECK_EQUAL(metric_at(profile, "later", "task_clock")->flags, 0);
    CHECK_CONTAINS(component_named(profile, "task_clock")->remark, "ulimit -n");
}

/* While a machine sleeps, the cycle counter can run on, and the monotonic clock does not. */
static int64_t time_asleep;

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock != CLOCK_MONOTONIC) return result;
    int64_t now = time->tv_sec * 1000000000 + time->tv_nsec - time_asleep;
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return result;
}

static int64_t monotonic_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Prints the most that the lap can have taken. */
static void wait_in_region(const char *label) {
    int64_t start = monotonic_time();
    timer lap = timer_start(label);
    usleep(20000);
    timer_stop(&lap);
    printf("%lld\n", (long long)(monotonic_time() - start));
}

static void sleeps_between_regions(void) {
    wait_in_region("before");
    usleep(200000);
    if (*scenario_argument(0)) time_asleep = 200000000;
    wait_in_region("after");
}

static void a_sleep_of_the_machine_scales_no_region(void) {
    for (int sleeps = 0; sleeps < 2; sleeps++) {
        outcome run =
            RUN(TO_FILE, "STINT_CLOCK=counter", SCENARIO(sleeps_between_regions), sleeps ? "lid" : "");
        const stinti_profile *profile = load_profile("p.json");
        char *next;
        double before = strtod(run.out, &next), after = strtod(next, NULL);
        CHECK_BETWEEN(metric_at(profile, "before", "wall_clock")->sum, 19.9e6, before * 1.005);
        CHECK_BETWEEN(metric_at(profile, "after", "wall_clock")->sum, 19.9e6, after * 1.005);
        const char *remark = component_named(profile, "wall_clock")->remark;
        CHECK_EQUAL(remark && strstr(remark, "slept"), sleeps);
    }
}

STINT_BUNDLE(everything, wall_clock, cpu_clock, thread_cpu_clock, peak_rss, page_rss, region_peak_rss,
             minor_faults, read_chars, task_clock);

static void watches_its_floating_point_flags(void) {
    for (int round = 0; round < 300; round++) {
        feclearexcept(FE_ALL_EXCEPT);
        { STINT_SCOPE(everything, "work"); }
        CHECK_EQUAL(fetestexcept(FE_ALL_EXCEPT), 0);
        if (round == 100) spike();
    }
}

static void no_component_raises_a_floating_point_flag(void) {
    CHECK_EQUAL(RUN(TO_FILE, "STINT_GROWTH=1", SCENARIO(watches_its_floating_point_flags)).status, 0);
}

static void *prints_the_command(void *main_thread) {
    char bytes[4096];
    stinti_buffer command = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_os_sizes sizes = {0};
    pthread_join(*(pthread_t *)main_thread, NULL);
    while (*read_file("/proc/self/cmdline")) usleep(1000);
    stinti_os_put_command(&command);
    CHECK(!stinti_os_read_sizes(&sizes) && sizes.resident > 0);
    puts(stinti_buffer_text(&command));
    exit(0);
}

static void main_leaves_first(void) {
    static pthread_t self, other;
    self = pthread_self();
    CHECK(!pthread_create(&other, NULL, prints_the_command, &self));
    pthread_exit(NULL);
}

static void the_process_is_known_after_main_has_left(void) {
    CHECK_CONTAINS(RUN(SCENARIO(main_leaves_first)).out, this_program);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(any_number_of_groups_leaves_the_peak_readable),
                                           NAMED(valgrind_repeats_no_output),
                                           NAMED(the_tolerance_follows_the_kernel_and_the_processors),
                                           NAMED(the_kernel_keeps_within_the_tolerance),
                                           NAMED(event_counters_leave_descriptors_for_the_program),
                                           NAMED(a_sleep_of_the_machine_scales_no_region),
                                           NAMED(no_component_raises_a_floating_point_flag),
                                           NAMED(the_process_is_known_after_main_has_left),
                                           NO_MORE};
    static const named_function scenarios[] = {
        NAMED(spikes_twice),      NAMED(has_more_threads_than_descriptors), NAMED(sleeps_between_regions),
        NAMED(main_leaves_first), NAMED(watches_its_floating_point_flags),  NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
