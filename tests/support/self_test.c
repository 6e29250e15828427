/* The test support itself: above all, that its checks can fail. */
#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void speak(void) {
    printf("%s %s", scenario_argument(0), getenv("STINT_VIEW"));
    fputs("aside", stderr);
    exit(3);
}

static void wait_for_ever(void) { pause(); }

static void go_wrong(void) {
    const char *way = scenario_argument(0);
    if (!strcmp(way, "equal")) CHECK_EQUAL(1 + 1, 3);
    if (!strcmp(way, "between")) CHECK_BETWEEN(2.5, 1, 2);
    if (!strcmp(way, "text")) CHECK_TEXT("ab", "abc");
    if (!strcmp(way, "contains")) CHECK_CONTAINS("ab", "c");
    if (!strcmp(way, "lacks")) CHECK_LACKS("ab", "b");
    command_timeout = 1;
    if (!strcmp(way, "slow")) RUN(SCENARIO(wait_for_ever));
}

static void commands_are_captured(void) {
    outcome run = RUN("STINT_VIEW=flat", "env", SCENARIO(speak), "two words");
    CHECK_EQUAL(run.status, 3);
    CHECK_TEXT(run.out, "two words flat");
    CHECK_TEXT(run.err, "aside");
    CHECK_EQUAL(count_files("*"), 0);
    run = START(SCENARIO(wait_for_ever));
    kill(run.pid, SIGKILL);
    CHECK_EQUAL(finish_command(run).signal, SIGKILL);
}

static void checks_fail_and_say_why(void) {
    static const char *const ways[][2] = {
        {"equal", "1 + 1 is 2, not 3"}, {"between", "2.5, not between 1 and 2"},
        {"text", "differs at byte 2"},  {"contains", "0 times, not 1 or more"},
        {"lacks", "1 times, not 0"},    {"slow", "took more than 1 s"}};
    for (size_t i = 0; i < STINTI_COUNT_OF(ways); i++) {
        outcome run = RUN(SCENARIO(go_wrong), ways[i][0]);
        CHECK(run.status == 1 && strstr(run.err, ways[i][1]));
    }
}

static void regions_are_found_by_path(void) {
    write_file("p.json", "{\"format\": \"stint\", \"version\": 1, \"regions\": ["
                         "{\"id\": 0, \"label\": \"main\", \"count\": 1},"
                         "{\"id\": 1, \"parent\": 0, \"label\": \"GET /\", \"count\": 7}]}");
    const stinti_profile *profile = load_profile("p.json");
    CHECK_EQUAL(region_at(profile, "main/GET /")->count, 7);
    CHECK(!has_region(profile, "GET /") && !has_metric(profile, "main", "wall_clock"));
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(commands_are_captured), NAMED(checks_fail_and_say_why),
                                           NAMED(regions_are_found_by_path), NO_MORE};
    static const named_function scenarios[] = {NAMED(speak), NAMED(wait_for_ever), NAMED(go_wrong), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
