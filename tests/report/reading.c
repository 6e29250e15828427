/* What the command makes of files that other tools have rewritten, and of files that are wrong. */
#include "support.h"

#include <stdio.h>
#include <unistd.h>

static const char *replaced(const char *text, const char *old, const char *fresh) {
    const char *at = strstr(text, old);
    if (!at) return text;
    return format_text("%.*s%s%s", (int)(at - text), text, fresh, replaced(at + strlen(old), old, fresh));
}

static const char *minimal_with(const char *old, const char *fresh) {
    const char *text = read_file(FIXTURES "/minimal.json");
    CHECK_CONTAINS(text, old);
    return replaced(text, old, fresh);
}

static const char *converted(const char *text) {
    write_file("p.json", text);
    outcome run = RUN(STINT, "report", "--format", "json", "p.json");
    CHECK_EQUAL(run.status, 0);
    return run.out;
}

static void check_file_is_refused(const char *message) {
    outcome run = RUN(STINT, "report", "-o", "out.json", "p.json");
    CHECK_EQUAL(run.status, 2);
    CHECK_CONTAINS(run.err, message);
    CHECK_CONTAINS(run.err, "p.json");
    CHECK_OCCURS(run.err, "\n", 1);
    CHECK(!file_exists("out.json"));
}

static void check_is_refused(const char *text, const char *message) {
    write_file("p.json", text);
    check_file_is_refused(message);
}

static void a_minimal_file_gives_what_it_can(void) {
    const char *text = converted(read_file(FIXTURES "/minimal.json"));
    CHECK_CONTAINS(text, "\"mean\": 150, \"stddev\": 50,");
    CHECK_OCCURS(text, "\"p50\"", 1); /* without a histogram, only where all laps are the same */
    const stinti_profile *profile = load_profile("p.json");
    CHECK_EQUAL(profile->run.total.wall, STINT_UNAVAILABLE);
    CHECK_EQUAL(profile->memory.peak, STINT_UNAVAILABLE);
    CHECK_EQUAL(metric_at(profile, "main", "page_rss")->sum, -4096);
    CHECK_EQUAL(metric_at(profile, "main/caf\xc3\xa9 \xf0\x9f\x98\x80", "wall_clock")->self, 600);
}

static void a_plain_list_of_processes_has_jobs(void) {
    write_file("again.json", converted(read_file(FIXTURES "/processes.json")));
    const char *text = RUN(STINT, "report", "--jobs", "2", "--memory", "250MiB", "p.json").out;
    CHECK_CONTAINS(text, "Concurrent peak: 300 MiB summed RSS; about 280 MiB PSS\n");
    CHECK_CONTAINS(text, "cc b.c");
    CHECK_CONTAINS(text, "Sum of the 2 largest: 301 MiB");
    CHECK_CONTAINS(text, "fits in 250 MiB: -j1,");
    CHECK_LACKS(text, "n/a");
    CHECK_LACKS(text, "poll");
    CHECK_TEXT(RUN(STINT, "report", "--jobs", "2", "--memory", "250MiB", "again.json").out, text);
}

/* A real program wrote this file with the first release. Never regenerate it: users keep such files too. */
static void version_1_is_read_for_ever(void) {
    write_file("again.json", converted(read_file(FIXTURES "/version1.json")));
    const stinti_profile *profile = load_profile("again.json");
    const stinti_metric *solve = metric_at(profile, "main/solve", "wall_clock");
    CHECK_EQUAL(solve->sum, 26506173);
    CHECK_EQUAL(stinti_standard_deviation(&solve->statistics), 1723064);
    CHECK_EQUAL(stinti_percentile(&solve->histogram, &solve->statistics, 50), 3833856);
    CHECK_EQUAL(metric_at(profile, "main/solve", "page_rss")->peak, 8028160);
    CHECK_EQUAL(metric_at(profile, "main/parallel/worker", "wall_clock")->threads.highest, 2119044);
    CHECK_EQUAL(metric_at(profile, "main/hot", "wall_clock")->flags, STINTI_ESTIMATE);
    CHECK_EQUAL(metric_at(profile, "main/request \"\xe6\x97\xa5\"\n\xff", "queue_depth")->sum, 7);
    CHECK_EQUAL(region_at(profile, "main/try/thrown")->unfinished, 1);
    CHECK_EQUAL(region_at(profile, "main/left open")->open, 1);
    CHECK(!component_named(profile, "cycles")->available);
    CHECK_EQUAL(profile->series.count, 4);
    CHECK_EQUAL(profile->timeline.count, 7);
    const char *windows = RUN(STINT, "report", "--view", "windows", "again.json").out;
    CHECK_CONTAINS(windows, "2.1x slower");
    CHECK_CONTAINS(windows, "grows 1.00 MiB a step");
}

/* The same, from a program with <stint/heap.h> that keeps 100,000 bytes in each of eight steps. */
static void version_1_with_a_heap_is_read_for_ever(void) {
    write_file("again.json", converted(read_file(FIXTURES "/version1_heap.json")));
    const stinti_profile *profile = load_profile("again.json");
    const stinti_heap *heap = &profile->heap;
    CHECK(heap->counted && !heap->held_is_estimate);
    CHECK_EQUAL(heap->allocated, 8 * (4 * STINTI_MIB + 100000));
    CHECK_EQUAL(heap->allocations, 16);
    CHECK_EQUAL(heap->slop, 4200);
    CHECK_EQUAL(heap->live, 800064);
    CHECK_EQUAL(heap->peak_live, 4894368);
    CHECK_EQUAL(heap->held, 5029888);
    CHECK_EQUAL(heap->resident, 4898816);
    CHECK_TEXT(profile->regions.items[heap->peak_region].label, "parse");
    CHECK_EQUAL(metric_at(profile, "main/cache", "heap_live")->sum, 800064);
    CHECK_EQUAL(profile->series.items[0].heap_live, 4198384);
    const char *text = RUN(STINT, "report", "--view", "windows,summary", "again.json").out;
    CHECK_OCCURS(text, "grows 97.7 KiB a step", 2);
    CHECK_CONTAINS(text, "kept by allocator   4.03 MiB");
}

static void rewritten_files_read_the_same(void) {
    static const char *const changes[][2] = {
        {"\n", "\r\n"},
        {"\n", ""},
        {": ", "\t:\n\t"},
        {"{\"format\"", "\xef\xbb\xbf{\"format\""},
        {"900", "900.0"},
        {"900", "9e2"},
        {"900", "0.09E+4"},
        {"900", "89999e-2"},
        {"-4096", "-4.096e3"},
        {"\"version\": 1", "\"version\": 1.0"},
        {"caf\xc3\xa9 \xf0\x9f\x98\x80", "caf\\u00E9\\u0020\\ud83d\\ude00"},
        {"./app", ".\\/app"},
        {"\"label\"", "\"l\\u0061bel\""},
        {"\"parent\": null, ", ""},
        {"\"count\"", "\"new\": [{\"count\": [null, true, false, -1e999, \"\\u0000\"]}, {}], \"count\""},
        {"\"peak\"", "\"self\": null, \"peak\""}};
    const char *expected = converted(read_file(FIXTURES "/minimal.json"));
    for (size_t i = 0; i < STINTI_COUNT_OF(changes); i++)
        CHECK_TEXT(converted(minimal_with(changes[i][0], changes[i][1])), expected);
    CHECK_TEXT(converted(replaced(minimal_with("\"id\": 1, \"parent\": 0", "\"id\": 3, \"parent\": 70"),
                                  "\"id\": 0", "\"id\": 70")),
               expected);
    CHECK_TEXT(RUN("sh", "-c", "cat p.json | \"$0\" report --format json -", STINT).out, expected);
}

static void keys_may_come_in_any_order(void) {
    static const char backwards[] =
        "{\"regions\": [{\"metrics\": {\"wall_clock\": {\"stddev\": 50, \"max\": 200, \"min\": 100, "
        "\"self\": 600, \"sum\": 600, \"laps\": 4}},"
        "\"threads\": 1, \"count\": 4, \"label\": \"caf\xc3\xa9 \xf0\x9f\x98\x80\", \"parent\": 0, \"id\": "
        "1},"
        "{\"metrics\": {\"page_rss\": {\"peak\": 2228224, \"sum\": -4096, \"laps\": 1}, \"wall_clock\": "
        "{\"self\": 300, \"sum\": 900, \"laps\": 1}},"
        "\"threads\": 1, \"count\": 1, \"label\": \"main\", \"id\": 0}],"
        "\"components\": [{\"scope\": \"thread\", \"kind\": \"counter\", \"unit\": \"ns\", \"label\": "
        "\"wall_clock\"},"
        "{\"scope\": \"process\", \"kind\": \"gauge\", \"unit\": \"bytes\", \"label\": \"page_rss\"}],"
        "\"run\": {\"host\": \"n01\", \"pid\": 4121, \"command\": [\"./app\"]}, \"version\": 1, \"format\": "
        "\"stint\"}";
    CHECK_TEXT(converted(backwards), converted(read_file(FIXTURES "/minimal.json")));
}

static void faults_are_named_with_their_place(void) {
    static const char *const faults[][3] = {
        {"\"version\": 1", "\"version\": 2", ":1:32: the profile has version 2"},
        {"\"stint\"", "\"other\"", "not a stint profile"},
        {"\"parent\": null", "\"parent\": 1", ":6:3: region 0 is its own ancestor"},
        {"\"parent\": 0", "\"parent\": 1", ":9:3: region 1 is its own ancestor"},
        {"\"parent\": 0", "\"parent\": 9", ":9:3: region 1 has the parent 9, which is no region's id"},
        {"\"id\": 1", "\"id\": 0", "two regions have the id 0"},
        {"0, \"label\": \"caf\xc3\xa9 \xf0\x9f\x98\x80", "null, \"label\": \"main",
         "have the label \"main\""},
        {"\"label\": \"main\", ", "", ":6:3: a region lacks the key \"label\""},
        {"\"count\": 4", "\"count\": 4, \"count\": 5", "the key \"count\" twice"},
        {"\"count\": 4", "\"count\": -4", "\"count\" cannot be negative"},
        {"\"count\": 4", "\"count\": \"4\"", "expected a number after the key \"count\", but found '\"'"},
        {"\"sum\": 600", "\"sum\": 1e19", ":10:49: \"sum\" is too large"},
        {"\"min\": 100", "\"min\": 300", "\"min\" above its \"max\""},
        {"\"stddev\": 50, ", "", "no \"stddev\""},
        {"\"page_rss\": {", "\"\\u001b[2J\": {", ":8:16: \"\\x1b[2J\" is not among the \"components\""},
        {"\"bytes\"", "\"KiB\"", "\"KiB\" is not a known \"unit\""},
        {"\"run\"", "\"memory\": {\"peak_region\": 5}, \"run\"", "\"memory\" names the region 5"},
        {"\"main\"", "\"\\ud83d\"", "surrogate"},
        {"}}}]}", "}}},]}", "expected an object"},
        {"}}}]}", "}}}]} {}", "more text follows"}};
    for (size_t i = 0; i < STINTI_COUNT_OF(faults); i++)
        check_is_refused(minimal_with(faults[i][0], faults[i][1]), faults[i][2]);
}

static void other_files_are_told_apart(void) {
    check_file_is_refused("No such file");
    check_is_refused("", "the file is empty");
    check_is_refused("Region  Calls\n", "not a stint profile");
    check_is_refused("\xff\xfe{", "UTF-16");
    check_is_refused("{\"name\": \"left-pad\", \"version\": \"1.3.0\"}", "not a stint profile");
    check_is_refused("{\"version\": 3, \"sources\": []}", "not a stint profile");
    check_is_refused("{\"components\": {\"new\": 1}, \"format\": \"stint\", \"version\": 7}", "version 7");
    check_is_refused(format_text("%.300s", read_file(FIXTURES "/minimal.json")), "the file is truncated");
    enter_fresh_folder();
    CHECK_CONTAINS(RUN(STINT, "report", ".").err, "the folder has no profile");
}

static void write_chain(int depth) {
    FILE *file = fopen("p.json", "w");
    CHECK(file);
    fputs("{\"format\": \"stint\", \"version\": 1, \"regions\": [", file);
    for (int id = 1; id < depth; id++)
        fprintf(file, "{\"id\": %d, \"parent\": %d, \"label\": \"a\", \"count\": 1},\n", id, id + 1);
    fprintf(file, "{\"id\": %d, \"label\": \"a\", \"count\": 1}]}", depth);
    CHECK(!fclose(file));
}

static void limits_are_kept(void) {
    const char *nest = "", *components = "";
    for (int i = 0; i < 64; i++) nest = format_text("[%s]", nest);
    check_is_refused(minimal_with("\"run\"", format_text("\"x\": %s, \"run\"", nest)),
                     "deeper than the limit of 64");
    check_is_refused(minimal_with("4121", format_text("%0500d", 1)), "more than 400 digits");
    check_is_refused(minimal_with("n01", format_text("%*s", (16 << 20) + 1, "")),
                     "longer than the limit of 16 MiB");
    for (int i = 0; i < 255; i++)
        components = format_text(
            "%s{\"label\": \"c%d\", \"unit\": \"ns\", \"kind\": \"gauge\", \"scope\": \"thread\"},",
            components, i);
    check_is_refused(minimal_with("\"components\": [", format_text("\"components\": [%s", components)),
                     "limit of 256");
    write_chain(65536);
    CHECK_EQUAL(RUN(STINT, "report", "--view", "tree,flat,callgraph", "p.json").status, 0);
    write_chain(65537);
    check_file_is_refused("deeper than the limit of 65536");
    CHECK(!truncate("p.json", (off_t)5 << 30)); /* a hole, which takes no space */
    check_file_is_refused("larger than the limit of 4 GiB");
}

static void profiles_that_disagree_are_not_merged(void) {
    write_file("p.json", minimal_with("\"bytes\"", "\"events\""));
    outcome run = RUN(STINT, "report", FIXTURES "/minimal.json", "p.json");
    CHECK_EQUAL(run.status, 2);
    CHECK_CONTAINS(run.err, "cannot merge p.json: component page_rss");
    CHECK_TEXT(run.out, "");
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(a_minimal_file_gives_what_it_can),
                                           NAMED(a_plain_list_of_processes_has_jobs),
                                           NAMED(version_1_is_read_for_ever),
                                           NAMED(version_1_with_a_heap_is_read_for_ever),
                                           NAMED(rewritten_files_read_the_same),
                                           NAMED(keys_may_come_in_any_order),
                                           NAMED(faults_are_named_with_their_place),
                                           NAMED(other_files_are_told_apart),
                                           NAMED(limits_are_kept),
                                           NAMED(profiles_that_disagree_are_not_merged),
                                           NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
