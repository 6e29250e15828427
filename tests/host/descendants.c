/* Programs that run one another share STINT_OUTPUT, and each keeps its profile. */
#include "host.h"

#include <glob.h>
#include <spawn.h>

#define CHILD "$TEST_EMULATOR \"$D\" --scenario descendant"

static void descendant(void) { one_lap("descendant"); }

/* The first argument is a script, and the second says how to start it. */
static void runs_a_script(void) {
    char *words[] = {format_text("sh"), format_text("-c"), format_text("%s", scenario_argument(0)), NULL};
    const char *way = scenario_argument(1);
    pid_t child = 0;
    if (!strcmp(way, "set")) CHECK(!stint_set("output", "p.json") && !setenv("STINT_OUTPUT", "p.json", 1));
    one_lap("ancestor");
    if (!strcmp(way, "write")) CHECK(!stint_write(NULL));
    if (!strcmp(way, "spawn"))
        CHECK(!posix_spawnp(&child, "sh", NULL, NULL, words, environ));
    else if (!strcmp(way, "exec") || !strcmp(way, "write") || !(child = fork()))
        execvp("sh", words);
    CHECK_EQUAL(status_of_child(child), 0);
}

static outcome run_family(const char *output, const char *script, const char *way) {
    outcome run = RUN(output, format_text("D=%s", this_program), SCENARIO(runs_a_script), script, way);
    CHECK_EQUAL(run.status, 0);
    return run;
}

static void check_family(outcome run, size_t descendants) {
    glob_t found;
    CHECK_EQUAL(load_profile("p.json")->run.pid, run.pid);
    CHECK_ROW(load_profile("p.json"), "ancestor", 1, 0, 0);
    CHECK(!glob("p.*.json", 0, NULL, &found));
    CHECK_EQUAL(found.gl_pathc, descendants);
    for (size_t i = 0; i < descendants; i++) {
        const stinti_profile *profile = load_profile(found.gl_pathv[i]);
        CHECK_TEXT(found.gl_pathv[i], format_text("p.%d.json", (int)profile->run.pid));
        CHECK_ROW(profile, "descendant", 1, 0, 0);
    }
    globfree(&found);
}

static void every_profile_is_kept_and_a_new_run_takes_the_plain_name(void) {
    check_family(run_family(TO_FILE, "exec " CHILD, "fork"), 1);
    check_family(run_family(TO_FILE, "exec " CHILD, "spawn"), 2);
    check_family(run_family(TO_FILE, CHILD " & " CHILD "; wait", "spawn"), 4);
    check_family(run_family(TO_FILE, "STINT_OUTPUT=none,p.json " CHILD, "fork"), 5);
    check_family(run_family("STINT_OUTPUT=", CHILD, "set"), 6);
}

static void a_descendant_may_start_after_its_ancestor_has_ended(void) {
    outcome run =
        run_family(TO_FILE, "{ until [ -e go ]; do sleep 0.01; done; " CHILD "; : >done; } &", "fork");
    write_file("go", "");
    wait_for_file("done");
    check_family(run, 1);
}

static void a_descendant_with_a_path_of_its_own_keeps_that(void) {
    run_family(TO_FILE, "STINT_OUTPUT=q.json " CHILD, "fork");
    CHECK_ROW(load_profile("q.json"), "descendant", 1, 0, 0);
}

static void exec_keeps_the_name_unless_it_was_written(void) {
    run_family(TO_FILE, "exec " CHILD, "exec");
    CHECK_ROW(load_profile("p.json"), "descendant", 1, 0, 0);
    CHECK_EQUAL(count_files("*"), 1);
    check_family(run_family(TO_FILE, "exec " CHILD, "write"), 1);
}

static void the_environment_is_left_alone_where_no_name_is_shared(void) {
    static const char *const settings[] = {"STINT_OUTPUT=", "STINT_OUTPUT=stderr,%p.json"};
    for (size_t i = 0; i < STINTI_COUNT_OF(settings); i++)
        CHECK_LACKS(run_family(settings[i], "env", "fork").out, "STINT_OUTPUT_OWNER");
    CHECK_CONTAINS(run_family(TO_FILE, "env", "fork").out, "STINT_OUTPUT_OWNER");
}

static const named_function tests[] = {NAMED(every_profile_is_kept_and_a_new_run_takes_the_plain_name),
                                       NAMED(a_descendant_may_start_after_its_ancestor_has_ended),
                                       NAMED(a_descendant_with_a_path_of_its_own_keeps_that),
                                       NAMED(exec_keeps_the_name_unless_it_was_written),
                                       NAMED(the_environment_is_left_alone_where_no_name_is_shared),
                                       NO_MORE};
static const named_function scenarios[] = {NAMED(descendant), NAMED(runs_a_script), NO_MORE};
const suite descendants_suite = {"descendants", tests, scenarios};
