/* Runs the Fortran programs of this folder. */
#include "../mpi/launch.h"

static void the_report_follows_the_output_however_the_program_ends(void) {
    static const char *const endings[] = {"end program", "stop", "error stop", "stop in print"};
    for (size_t i = 0; i < 4; i++) {
        /* Fortran holds back what goes to a file. */
        CHECK_EQUAL(RUN("sh", "-c", "\"$0\" \"$1\" >log 2>&1", REGIONS, endings[i]).status, i == 2 ? 3 : 0);
        const char *output = strstr(read_file("log"), "the last line");
        CHECK(output);
        CHECK_CONTAINS(output, "\nsolve ");
        CHECK_OCCURS(read_file("log"), "\nTOTAL", 1);
    }
}

static void check_labels(const char *components) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    outcome run = RUN("STINT_OUTPUT=p.json", components, REGIONS, "labels");
    CHECK_EQUAL(run.status, 0);
    CHECK_TEXT(run.err, "");
    const stinti_profile *profile = load_profile("p.json");
    for (int length = 1; length <= 26; length++) {
        char *path = format_text("parent/%.*s", length, letters);
        CHECK_EQUAL(region_at(profile, path)->count, length + (length < 26 ? 4 : 2));
        for (int at = 0; at < length; at++) {
            path[7 + at] = '_';
            CHECK_EQUAL(region_at(profile, path)->count, 1);
            path[7 + at] = letters[at];
        }
    }
    CHECK_EQUAL(region_at(profile, " a b")->count, 1);
    CHECK_EQUAL(strlen(profile->regions.items[profile->regions.count - 1].label), 400);
}

static void only_trailing_blanks_are_no_part_of_a_label(void) {
    check_labels("STINT_COMPONENTS=wall_clock");
    check_labels("STINT_COMPONENTS=wall_clock,cpu_clock");
}

static void the_other_calls_reach_the_runtime(void) {
    CHECK_EQUAL(RUN("STINT_OUTPUT=p.json", REGIONS, "calls").status, 0);
    const stinti_profile *profile = load_profile("early.json");
    CHECK_TEXT(stinti_find_tag(&profile->run, "size")->value, "100");
    CHECK_BETWEEN(metric_at(profile, "solve", "page_rss")->samples, 2, 3);
    CHECK(profile->windows.count);
}

static void a_gptl_program_prints_only_what_it_asks_for(void) {
    write_file("options", "&gptlnl\n percent = .true., overhead = .false.\n print_method = 'full_tree'\n/\n");
    outcome run = RUN(TIMERS);
    CHECK_EQUAL(run.status, 0);
    CHECK_LACKS(run.err, "TOTAL");
    CHECK_CONTAINS(run.out, "GPTLprint_memusage: solve rss=");
    CHECK_CONTAINS(read_file("timing.000000"), " Recurse     Wall      max      min %_of_tota Wallclock\n");
    CHECK_EQUAL(region_at(load_profile("p.json"), "total/solve")->count, 6);
    CHECK_EQUAL(region_at(load_profile("p.json"), "total/fixed form")->count, 1);
    CHECK_EQUAL(region_at(load_profile("p.json"), "total/loop_thdovr")->count, 1);
}

static void a_bad_namelist_is_named(void) {
    CHECK_CONTAINS(RUN(TIMERS).err, "options: cannot read &gptlnl");
    write_file("options", "&gptlnl precent = .true. /\n");
    CHECK_CONTAINS(RUN(TIMERS).err, "precent");
    write_file("options", "&gptlnl utr = 'sundial' /\n");
    outcome run = RUN(TIMERS);
    CHECK_EQUAL(run.status, 2);
    CHECK_CONTAINS(run.err, "\"sundial\" is unknown");
}

static void ranks_are_summarised(void) {
#ifdef RANKS
    outcome run = RUN_RANKS(2, "STINT_VIEW=tree", RANKS);
    CHECK_EQUAL(run.status, 0);
    CHECK_LACKS(run.err, "solve");
    CHECK_CONTAINS(read_file("timing.summary"),
                   "  2      2     2.000     1.414     3.000 (     1)     1.000 (     0)\n");
    CHECK_EQUAL(region_at(load_profile("job.json"), "wait")->count, 2);
#else
    skip_test("mpich and libmpich-dev");
#endif
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(the_report_follows_the_output_however_the_program_ends),
                                           NAMED(only_trailing_blanks_are_no_part_of_a_label),
                                           NAMED(the_other_calls_reach_the_runtime),
                                           NAMED(a_gptl_program_prints_only_what_it_asks_for),
                                           NAMED(a_bad_namelist_is_named),
                                           NAMED(ranks_are_summarised),
                                           NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
