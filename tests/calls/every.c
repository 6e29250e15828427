/* STINT_SCOPE_EVERY, with a scripted component in place of a clock. */
#include "outline.h"

#include <stint/stint.h>

#include <pthread.h>
#include <stdlib.h>

enum { LAPS = 640000, EVERY = 64 };

static __thread int64_t spent;
static int64_t read_spent(void) { return spent; }
STINT_COMPONENT(cost, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, read_spent, "Scripted");
STINT_BUNDLE(scripted, cost);

static int64_t number(int index) { return strtoll(scenario_argument(index), NULL, 10); }

/* LAPS PERIOD N: one lap in each period costs as much as all the others together. */
static void periodic(void) {
    int64_t laps = number(0), period = number(1), every = number(2);
    STINT_SCOPE(scripted, "main");
    for (int64_t lap = 0; lap < laps; lap++) {
        STINT_SCOPE_EVERY(scripted, "hot", every);
        spent += lap % period ? 10 : 10 + 10 * period;
    }
}

static void nested(void) {
    for (int lap = 0; lap < LAPS / 10; lap++) {
        STINT_SCOPE_EVERY(scripted, "outer", EVERY);
        spent += 1;
        {
            STINT_SCOPE_EVERY(scripted, "outer", EVERY);
            STINT_SCOPE(scripted, "always");
            spent += 2;
        }
        STINT_SCOPE_EVERY(scripted, "inner", 8);
        spent += 4;
    }
}

static void *work(void *unused) {
    nested();
    return unused;
}

static void two_threads(void) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, work, NULL));
    nested();
    CHECK(!pthread_join(thread, NULL));
}

static const stinti_metric *cost_of(int64_t laps, int64_t period, int64_t every) {
    outcome run = RUN("STINT_OUTPUT=p.json", SCENARIO(periodic), format_text("%lld", (long long)laps),
                      format_text("%lld", (long long)period), format_text("%lld", (long long)every));
    CHECK_EQUAL(run.status, 0);
    const stinti_profile *profile = load_profile("p.json");
    CHECK_EQUAL(region_at(profile, "main/hot")->count, laps);
    return metric_at(profile, "main/hot", "cost");
}

static void a_steady_cost_is_exact_at_any_count(void) {
    for (int64_t laps = 1; laps < LAPS; laps = 3 * laps + (int64_t)random_below(3))
        CHECK_EQUAL(cost_of(laps, 1, EVERY)->sum, 20 * laps);
}

static void about_one_lap_in_n_is_measured(void) {
    const stinti_metric *cost = cost_of(LAPS, 1, EVERY);
    CHECK_BETWEEN(cost->statistics.laps, 0.95 * LAPS / EVERY, 1.05 * LAPS / EVERY);
    CHECK_EQUAL(cost->flags, STINTI_ESTIMATE);
}

/* A fixed stride would give half the truth, or many times it. */
static void a_periodic_cost_is_not_misjudged(void) {
    static const int64_t periods[] = {2, 3, 32, 63, 64, 65, 127, 128};
    for (size_t i = 0; i < STINTI_COUNT_OF(periods); i++)
        CHECK_BETWEEN(cost_of(LAPS, periods[i], EVERY)->sum, 0.75 * 20 * LAPS, 1.25 * 20 * LAPS);
}

static void n_below_two_measures_every_lap(void) {
    for (int64_t every = -1; every < 2; every++) {
        const stinti_metric *cost = cost_of(100, 4, every);
        CHECK_EQUAL(cost->statistics.laps, 100);
        CHECK_EQUAL(cost->sum, 2000);
        CHECK_EQUAL(cost->flags, 0);
    }
    CHECK_EQUAL(cost_of(1000, 1, INT64_MAX)->sum, 20000);
}

static void regions_nest_under_skipped_laps(void) {
    static const char *const settings[] = {"STINT_VIEW=tree", "STINT_EXCLUDE=other", "STINT_TIMELINE=4"};
    for (size_t i = 0; i < STINTI_COUNT_OF(settings); i++) {
        CHECK_EQUAL(RUN("STINT_OUTPUT=p.json", settings[i], SCENARIO(two_threads)).status, 0);
        const stinti_profile *profile = load_profile("p.json");
        CHECK_TEXT(outline_under(profile, NULL), "outer 256000 (always 128000, inner 128000)");
        CHECK_EQUAL(metric_at(profile, "outer", "cost")->sum, 7 * 128000);
        CHECK_EQUAL(metric_at(profile, "outer", "cost")->self, 128000);
        CHECK_EQUAL(metric_at(profile, "outer/inner", "cost")->sum, 4 * 128000);
        CHECK_EQUAL(metric_at(profile, "outer/always", "cost")->statistics.laps, 128000);
        CHECK_EQUAL(metric_at(profile, "outer/always", "cost")->flags, 0);
    }
}

int main(int argc, char **argv) {
    static const named_function tests[] = {
        NAMED(a_steady_cost_is_exact_at_any_count), NAMED(about_one_lap_in_n_is_measured),
        NAMED(a_periodic_cost_is_not_misjudged),    NAMED(n_below_two_measures_every_lap),
        NAMED(regions_nest_under_skipped_laps),     NO_MORE};
    static const named_function scenarios[] = {NAMED(periodic), NAMED(two_threads), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
