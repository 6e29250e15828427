/* Threads, places and asynchronous laps. */
#include "host.h"

#include <limits.h>

static _Thread_local int64_t own_steps;
static _Atomic int64_t all_jobs, queue_length;
static int64_t read_steps(void) { return own_steps; }
static int64_t read_jobs(void) { return all_jobs; }
static int64_t read_queue(void) { return queue_length; }
STINT_COMPONENT(steps, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, read_steps, "Steps of this thread");
STINT_COMPONENT(jobs, STINT_COUNTER, STINT_PROCESS, STINT_EVENTS, read_jobs, "Jobs of the process");
STINT_COMPONENT(queue, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_queue, "Jobs waiting");
STINT_BUNDLE(scripted, wall_clock, steps, jobs, queue);

static stint_place place;

static void *uneven_worker(void *number) {
    STINT_SCOPE_AT(scripted, place, "work");
    meet_the_others();
    own_steps += 10 * ((intptr_t)number + 1);
    all_jobs += 100;
    queue_length += 5;
    sleep_for(20);
    meet_the_others();
    return NULL;
}

static void uneven_workers(void) {
    STINT_SCOPE(scripted, "solve");
    place = stint_here();
    own_steps += 7;
    run_threads(uneven_worker, 4);
    queue_length = 0;
}

static void a_row_of_several_threads_shows_their_spread(void) {
    outcome run = RUN(TO_FILE ",stdout", SCENARIO(uneven_workers));
    const stinti_profile *profile = quiet_profile(run);
    CHECK_ROW(profile, "solve/work", 4, 0, 0);
    CHECK_EQUAL(region_at(profile, "solve/work")->threads, 4);
    const stinti_metric *steps = metric_at(profile, "solve/work", "steps");
    CHECK_EQUAL(steps->sum, 100);
    CHECK_EQUAL(steps->threads.lowest, 10);
    CHECK_EQUAL(steps->threads.highest, 40);
    CHECK_EQUAL(stinti_spread_mean(&steps->threads), 25);
    CHECK_EQUAL(metric_at(profile, "solve", "steps")->self, 7);
    const stinti_metric *parent = metric_at(profile, "solve", "wall_clock");
    CHECK_EQUAL(parent->self, parent->sum);
    CHECK_BETWEEN(metric_at(profile, "solve/work", "wall_clock")->threads.lowest, 19 * MILLISECOND,
                  parent->sum);
    CHECK_CONTAINS(run.out, "threads");
    CHECK_CONTAINS(run.out, "imbalance");
}

static void concurrent_threads_count_the_process_once(void) {
    const stinti_profile *profile = quiet_profile(RUN(TO_FILE, SCENARIO(uneven_workers)));
    CHECK_EQUAL(metric_at(profile, "solve/work", "jobs")->sum, 400);
    CHECK(metric_at(profile, "solve/work", "jobs")->flags & STINTI_BOUND);
    CHECK_EQUAL(metric_at(profile, "solve/work", "queue")->sum, 20);
    CHECK_EQUAL(metric_at(profile, "solve", "jobs")->sum, 400);
    CHECK_EQUAL(metric_at(profile, "solve", "queue")->peak, 20);
}

static void *lone_worker(void *unused) {
    STINT_SCOPE(scripted, "work");
    all_jobs += 100;
    return unused;
}

static void workers_in_turn(void) {
    for (int i = 0; i < 3; i++, all_jobs++) run_threads(lone_worker, 1);
}

static void threads_in_turn_add_up_exactly(void) {
    const stinti_metric *jobs =
        metric_at(quiet_profile(RUN(TO_FILE, SCENARIO(workers_in_turn))), "work", "jobs");
    CHECK_EQUAL(jobs->sum, 300);
    CHECK_EQUAL(jobs->flags & STINTI_BOUND, 0);
}

static void *busy_worker(void *unused) {
    meet_the_others();
    for (int i = 0; i < 300; i++) {
        STINT_SCOPE(perf, "spin");
        for (volatile int step = 0; step < 5000; step++) continue;
    }
    return unused;
}

static void busy_workers(void) { run_threads(busy_worker, 6); }

static void no_row_has_more_cpu_time_than_the_process(void) {
    const stinti_profile *profile = quiet_profile(RUN(TO_FILE, SCENARIO(busy_workers)));
    CHECK_BETWEEN(metric_at(profile, "spin", "cpu_clock")->sum, 1,
                  component_named(profile, "cpu_clock")->total);
}

static scripted requests[4];

static void *finish_request(void *number) {
    own_steps += 1000;
    scripted_stop(&requests[(intptr_t)number]);
    return NULL;
}

static void overlapping_requests(void) {
    STINT_SCOPE(timer, "serve");
    for (int i = 0; i < 4; i++) requests[i] = scripted_start_async("request");
    one_lap("poll");
    all_jobs += 50;
    own_steps += 3;
    sleep_for(5);
    run_threads(finish_request, 2);
    scripted_stop(&requests[2]);
}

static void asynchronous_laps_overlap_and_change_threads(void) {
    const stinti_profile *profile = quiet_profile(RUN(TO_FILE, SCENARIO(overlapping_requests)));
    CHECK_ROW(profile, "serve/request", 4, 1, 0);
    CHECK_ROW(profile, "serve/poll", 1, 0, 0);
    const stinti_metric *wall = metric_at(profile, "serve/request", "wall_clock");
    CHECK_EQUAL(wall->statistics.laps, 4);
    CHECK(wall->statistics.min > 4 * MILLISECOND);
    CHECK_EQUAL(metric_at(profile, "serve/request", "steps")->statistics.laps, 1);
    CHECK_EQUAL(metric_at(profile, "serve/request", "steps")->sum, 3);
    CHECK_EQUAL(metric_at(profile, "serve/request", "jobs")->statistics.laps, 3);
    CHECK_EQUAL(metric_at(profile, "serve/request", "jobs")->sum, 50);
    CHECK(metric_at(profile, "serve", "wall_clock")->self > 4 * MILLISECOND);
}

static void one_request_stopped_by_four(void) {
    requests[0] = requests[1] = requests[2] = requests[3] = scripted_start_async("request");
    run_threads(finish_request, 4);
}

static void an_asynchronous_lap_ends_once(void) {
    outcome run = RUN(TO_FILE, SCENARIO(one_request_stopped_by_four));
    CHECK_OCCURS(run.err, "\"request\", which is not running", 1);
    CHECK_ROW(load_profile("p.json"), "request", 1, 0, 0);
}

static void stop_on_another_thread(void) {
    requests[0] = scripted_start("mine");
    run_threads(finish_request, 1);
    run_threads(finish_request, 1);
    one_lap("inside");
    scripted_stop(&requests[0]);
}

static void an_ordinary_region_stays_with_its_thread(void) {
    outcome run = RUN(TO_FILE, SCENARIO(stop_on_another_thread));
    CHECK_OCCURS(run.err, "\"mine\", which another thread started", 1);
    const stinti_profile *profile = load_profile("p.json");
    CHECK_ROW(profile, "mine", 1, 0, 0);
    CHECK_ROW(profile, "mine/inside", 1, 0, 0);
}

static void *leave_a_place(void *unused) {
    STINT_SCOPE(timer, "submit");
    place = stint_here();
    return unused;
}

static void place_of_a_departed_thread(void) {
    CHECK(!stint_here());
    run_threads(leave_a_place, 1);
    STINT_SCOPE(timer, "loop");
    timer task = timer_start_at(place, "task");
    one_lap("part");
    timer_stop(&task);
    one_lap("idle");
    STINT_SCOPE_AT(timer, NULL, "top");
}

static void a_place_outlives_its_thread(void) {
    const stinti_profile *profile = quiet_profile(RUN(TO_FILE, SCENARIO(place_of_a_departed_thread)));
    CHECK_ROW(profile, "submit/task/part", 1, 0, 0);
    CHECK_ROW(profile, "loop/idle", 1, 0, 0);
    CHECK_ROW(profile, "top", 1, 0, 0);
    CHECK_EQUAL(profile->regions.count, 6);
}

static void *short_worker(void *unused) {
    STINT_SCOPE(scripted, "job");
    own_steps++;
    stint_begin("part");
    stint_end("part");
    timer request = timer_start_async("request");
    timer_stop(&request);
    return unused;
}

static int short_thread_count(void) { return rounds(10000); }

static void short_threads(void) {
    int64_t before = 0;
    for (int i = 0; i < short_thread_count(); i++) {
        run_threads(short_worker, 1);
        if (!i) before = stint_page_rss.record();
    }
    check_no_growth_since(before);
}

static void short_threads_leave_counts_and_no_memory(void) {
    const stinti_profile *profile = quiet_profile(RUN(TO_FILE, "STINT_SIGNALS=1", SCENARIO(short_threads)));
    CHECK_ROW(profile, "job/part", short_thread_count(), 0, 0);
    CHECK_ROW(profile, "job/request", short_thread_count(), 0, 0);
    CHECK_EQUAL(region_at(profile, "job")->threads, short_thread_count());
    CHECK_EQUAL(metric_at(profile, "job", "steps")->sum, short_thread_count());
}

static void *crowded_worker(void *number) {
    STINT_SCOPE(perf, "wait");
    meet_the_others();
    if (!number) CHECK(!stint_write("during.json"));
    meet_the_others();
    return NULL;
}

static void crowd(void) { run_threads(crowded_worker, 200); }

static void a_snapshot_sees_every_running_thread(void) {
    CHECK_ROW(quiet_profile(RUN(TO_FILE, SCENARIO(crowd))), "wait", 200, 0, 0);
    CHECK_ROW(load_profile("during.json"), "wait", 200, 200, 0);
}

static void *small_worker(void *unused) {
    STINT_SCOPE(perf, "small");
    return unused;
}

static void smallest_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    size_t size = runs_natively() ? (size_t)stinti_max(PTHREAD_STACK_MIN, 16 << 10) : 1 << 21;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, size));
    CHECK(!pthread_create(&thread, &attributes, small_worker, NULL));
    join_thread(thread);
}

static void a_small_stack_is_enough(void) {
    CHECK_ROW(quiet_profile(RUN(TO_FILE, SCENARIO(smallest_stack))), "small", 1, 0, 0);
}

static atomic_bool is_set_up;
static _Thread_local bool is_main;

/* On the sampler's thread it is slow enough for the region to try to stop meanwhile. */
static int64_t read_fragile(void) {
    if (!is_main) sleep_for(2);
    CHECK(is_set_up);
    return is_main ? 0 : ++all_jobs;
}

STINT_COMPONENT(fragile, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_fragile, "There only in its regions");
STINT_BUNDLE(careful, fragile);

static void gauge_that_comes_and_goes(void) {
    for (is_main = true; all_jobs < 5; sleep_for(3)) {
        is_set_up = true;
        careful region = all_jobs % 2 ? careful_start("use") : careful_start_async("use");
        sleep_for(1);
        careful_stop(&region);
        is_set_up = false;
    }
}

static void the_sampler_reads_a_gauge_only_inside_its_regions(void) {
    CHECK(has_region(quiet_profile(RUN(TO_FILE, "STINT_SAMPLE=100us", SCENARIO(gauge_that_comes_and_goes))),
                     "use"));
}

static const named_function tests[] = {NAMED(a_row_of_several_threads_shows_their_spread),
                                       NAMED(concurrent_threads_count_the_process_once),
                                       NAMED(threads_in_turn_add_up_exactly),
                                       NAMED(no_row_has_more_cpu_time_than_the_process),
                                       NAMED(asynchronous_laps_overlap_and_change_threads),
                                       NAMED(an_asynchronous_lap_ends_once),
                                       NAMED(an_ordinary_region_stays_with_its_thread),
                                       NAMED(a_place_outlives_its_thread),
                                       NAMED(short_threads_leave_counts_and_no_memory),
                                       NAMED(a_snapshot_sees_every_running_thread),
                                       NAMED(a_small_stack_is_enough),
                                       NAMED(the_sampler_reads_a_gauge_only_inside_its_regions),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(uneven_workers),
                                           NAMED(workers_in_turn),
                                           NAMED(busy_workers),
                                           NAMED(overlapping_requests),
                                           NAMED(one_request_stopped_by_four),
                                           NAMED(stop_on_another_thread),
                                           NAMED(place_of_a_departed_thread),
                                           NAMED(short_threads),
                                           NAMED(crowd),
                                           NAMED(gauge_that_comes_and_goes),
                                           NAMED(smallest_stack),
                                           NO_MORE};
const suite threads_suite = {"threads", tests, scenarios};
