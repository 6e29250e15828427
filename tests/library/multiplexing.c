/* No machine can be made to share its counters on demand, so this feeds the kernel's answers in by hand. */
#define STINT_IMPLEMENTATION
#include "support.h"

#include <stint/stint.h>

static stinti_event_source source;
static stinti_os_event_reading answer;

static int64_t read_shared_counter(void) { return stinti_add_event_reading(&source, &answer); }

STINT_COMPONENT(shared, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, read_shared_counter,
                "A multiplexed counter");
STINT_BUNDLE(counters, shared);

static void a_multiplexed_count_is_scaled_and_marked(void) {
    stint_set("output", "none");
    counters run = counters_start("work");
    answer = (stinti_os_event_reading){.count = 500, .time_enabled = 4000, .time_running = 1000};
    counters_stop(&run);
    CHECK_EQUAL(stint_write("p.json,p.txt"), 0);
    const stinti_metric *metric = metric_at(load_profile("p.json"), "work", "shared");
    CHECK(metric->sum == 2000 && metric->flags == STINTI_ESTIMATE);
    CHECK_CONTAINS(read_file("p.txt"), "shared a counter with other events");
}

static void a_count_that_never_ran_is_no_zero(void) {
    stint_set("output", "none");
    counters run = counters_start("work");
    answer = (stinti_os_event_reading){.time_enabled = 4000};
    counters_stop(&run);
    CHECK_EQUAL(stint_write("p.json"), 0);
    CHECK(!has_metric(load_profile("p.json"), "work", "shared"));
    CHECK_CONTAINS(read_file("p.json"), "efficiency cores");
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(a_multiplexed_count_is_scaled_and_marked),
                                           NAMED(a_count_that_never_ran_is_no_zero), NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
