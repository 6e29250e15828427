/* Results inside the program: stint_query and stint_write_to. */
#include "scripted.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

STINT_BUNDLE(whole, wall_clock, page_rss);

static stint_stats stats_of(const char *path, const char *name) {
    stint_stats stats;
    CHECK_EQUAL(stint_query(path, name, &stats), 0);
    return stats;
}

static void a_query_has_the_figures_of_its_kind(void) {
    stint_set("output", "none");
    STINT_SCOPE(scripted, "solve");
    for (int i = 1; i <= 100; i++) {
        STINT_SCOPE(scripted, "iteration");
        stint_value("residual", 1.0 / i);
        work_done += i < 100 ? 10 : 20;
        {
            STINT_SCOPE(scripted, "inner");
            work_done++;
        }
        level_now += MIB;
    }
    stint_stats work = stats_of("solve > iteration", "work"), level = stats_of("solve > iteration", "level"),
                residual = stats_of("solve > iteration", "residual");
    CHECK(work.count == 100 && work.sum == 1110 && work.self == 1010 && work.min == 11 && work.max == 21);
    CHECK(work.mean == 11.1 && work.p50 == 11 && work.p99 == 11 && isnan(work.last) && isnan(work.peak));
    CHECK(level.sum == 100 && level.mean == 1 && level.peak == 100 && level.last == 100);
    CHECK(isnan(level.self) && isnan(level.p50));
    CHECK(residual.count == 100 && residual.min == 0.01 && residual.max == 1 && residual.last == 0.01);
    CHECK_BETWEEN(residual.sum, 5.187, 5.188);
    CHECK(isnan(residual.self) && isnan(residual.p99) && isnan(residual.peak));
}

static void *sleep_in_region(void *unused) {
    STINT_SCOPE(timer, "nap");
    sleep_for(20);
    return unused;
}

static void a_query_adds_up_threads_and_open_laps_in_seconds(void) {
    stint_set("output", "none");
    int64_t began = monotonic_now();
    join_thread(start_thread(sleep_in_region, NULL));
    STINT_SCOPE(timer, "nap");
    sleep_for(20);
    stint_stats naps = stats_of("nap", "wall_clock");
    CHECK_EQUAL(naps.count, 2);
    CHECK_BETWEEN(naps.sum, 0.0399, (double)(monotonic_now() - began) * 1.001e-9);
}

static void a_path_is_spelt_as_in_the_csv(void) {
    stint_set("output", "none");
    stint_value("outside", 7);
    STINT_SCOPE(timer, "a > b");
    STINT_SCOPE(timer, "");
    STINT_SCOPE(timer, "c");
    CHECK_EQUAL(stats_of("a > b >  > c", "wall_clock").count, 1);
    CHECK(stats_of("(no region)", "outside").sum == 7 && stats_of("", "outside").sum == 7);
    const char *const wrong[][2] = {
        {"c", "wall_clock"},  {"a", "wall_clock"}, {"a > b > c", "wall_clock"}, {"a > b", "cpu_clock"},
        {"a > b", "outside"}, {"a > b", NULL},     {"xa > b", "wall_clock"},    {NULL, "wall_clock"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        stint_stats stats = stats_of("a > b", "wall_clock");
        CHECK_EQUAL(stint_query(wrong[i][0], wrong[i][1], &stats), -1);
        CHECK(!stats.count && isnan(stats.sum));
    }
}

static void a_query_disturbs_nothing(void) {
    stint_set("output", "none");
    STINT_SCOPE(whole, "main");
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    CHECK_EQUAL(stint_query("main", "wall_clock", NULL), 0);
    CHECK(errno == EDOM && !fetestexcept(FE_ALL_EXCEPT));
}

/* It uses stint itself, as a logger may. */
static void save(void *path, const char *bytes, size_t size) {
    STINT_SCOPE(timer, "log");
    CHECK_EQUAL(stint_query("main", "wall_clock", NULL), 0);
    CHECK_EQUAL(strlen(bytes), size);
    CHECK(!file_exists(path));
    write_file(path, bytes);
}

static void hands_over(void) {
    STINT_SCOPE(timer, "main");
    for (int i = 0; i < 2000; i++) {
        STINT_SCOPE(timer, format_text("region %d", i));
    }
    CHECK_EQUAL(stint_write_to(save, "report.txt", "text"), 0);
    CHECK_EQUAL(stint_write_to(save, "report.json", "JSON"), 0);
    CHECK_EQUAL(stint_write_to(save, "report.xml", "xml"), -1);
    CHECK_EQUAL(stint_write_to(NULL, NULL, "text"), -1);
}

static void a_function_gets_the_whole_report_at_once(void) {
    outcome run = RUN("STINT_OUTPUT=none", SCENARIO(hands_over));
    CHECK_EQUAL(run.status, 0);
    CHECK_CONTAINS(read_file("report.txt"), "TOTAL");
    CHECK_EQUAL(region_at(load_profile("report.json"), "main/region 1999")->count, 1);
    CHECK_EQUAL(region_at(load_profile("report.json"), "main/log")->count, 1);
    CHECK(!file_exists("report.xml"));
    CHECK_CONTAINS(run.err, "text or json");
    CHECK_CONTAINS(run.err, "null pointer");
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(a_query_has_the_figures_of_its_kind),
                                           NAMED(a_query_adds_up_threads_and_open_laps_in_seconds),
                                           NAMED(a_path_is_spelt_as_in_the_csv),
                                           NAMED(a_query_disturbs_nothing),
                                           NAMED(a_function_gets_the_whole_report_at_once),
                                           NO_MORE};
    static const named_function scenarios[] = {NAMED(hands_over), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
