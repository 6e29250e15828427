/* How `stint report` and `stint study` scale: time against regions, and memory against the number of files.
 */
#include "../figures.h"
#include "support.h"

#include "common/output.h"
#include "common/pages.h"

#include <stint/format/json.h>

#include <stdio.h>
#include <stdlib.h>

enum { REGIONS = 100000, FANOUT = 8, LAPS = 4, TRIES = 2, MERGED_REGIONS = 2000, STUDIED_REGIONS = 500 };

static void add_laps(stinti_profile *profile, uint32_t region, uint32_t component, int64_t typical) {
    stinti_metric *metric = stinti_add_metric(profile, region, component);
    bool counter = profile->components.items[component].kind == STINT_COUNTER;
    CHECK(metric);
    for (int i = 0; i < LAPS; i++) {
        stinti_statistics lap = stinti_statistics_of(typical + (int64_t)random_below((uint64_t)typical / 16));
        stinti_statistics_merge(&metric->statistics, &lap);
        if (counter) stinti_histogram_add(&profile->arena, &metric->histogram, stinti_bucket_of(lap.sum), 1);
    }
    metric->sum = metric->statistics.sum;
    metric->self = metric->sum / 10;
    metric->peak = 100 * metric->sum;
}

/* One lap for each region, in the order in which they end, as the timeline option keeps them. */
static int64_t add_timeline(stinti_profile *profile, uint32_t region, int64_t start) {
    int64_t end = start + 100;
    for (uint32_t child = region * FANOUT + 1;
         child <= (region + 1) * FANOUT && child < profile->regions.count; child++)
        end = add_timeline(profile, child, end) + 100;
    stinti_event *lap = STINTI_APPEND(&profile->arena, profile->timeline);
    CHECK(lap);
    *lap = (stinti_event){.start = start, .end = end, .resident = STINTI_MIB + end, .region = region};
    return end;
}

/* A tree with a time and a memory component, in which every region has its own label. */
static void write_profile(const char *path, uint32_t regions, int64_t rank, bool timeline) {
    static const stinti_column columns[] = {
        {.label = "wall_clock", .kind = STINT_COUNTER, .unit = STINT_NANOSECONDS, .available = true},
        {.label = "page_rss",
         .kind = STINT_GAUGE,
         .scope = STINT_PROCESS,
         .unit = STINT_BYTES,
         .available = true}};
    stinti_profile profile;
    stinti_profile_init(&profile, &system_pages);
    profile.run.rank = rank;
    stinti_set_tag(&profile, "size", format_text("%d", 1 + (int)(rank % 10)));
    for (size_t i = 0; i < STINTI_COUNT_OF(columns); i++) stinti_add_component(&profile, &columns[i]);
    for (uint32_t i = 0; i < regions; i++) {
        char label[32];
        snprintf(label, sizeof label, "function_%u", i);
        CHECK_EQUAL(stinti_add_region(&profile, i ? (i - 1) / FANOUT : STINTI_NO_REGION, label), i);
        profile.regions.items[i].count = LAPS;
        profile.regions.items[i].threads = 1;
        int64_t time = 10000000000;
        for (uint32_t above = i; above; above = (above - 1) / FANOUT) time /= FANOUT + 1;
        add_laps(&profile, i, 0, time);
        add_laps(&profile, i, 1, 4096);
    }
    if (timeline) add_timeline(&profile, 0, 0);
    output_file file;
    CHECK(open_output(&file, path));
    stinti_put_json(&file.buffer, &profile);
    CHECK(close_output(&file));
    stinti_profile_release(&profile);
}

/* Files are written by another process, because a child's peak memory starts from its parent's. */
static void write_profiles(void) {
    uint32_t regions = (uint32_t)strtoul(scenario_argument(0), NULL, 10);
    for (long rank = strtol(scenario_argument(1), NULL, 10); rank-- > 0;)
        write_profile(format_text("%u.%03ld.json", regions, rank), regions, rank, regions >= REGIONS);
}

static void generate(int regions, int files) {
    CHECK_EQUAL(RUN(SCENARIO(write_profiles), format_text("%d", regions), format_text("%d", files)).status,
                0);
}

static double best_seconds(const char *option, int regions) {
    double best = 1e9;
    for (int i = 0; i < TRIES; i++) {
        double start = seconds_now();
        CHECK_EQUAL(
            RUN(STINT, "report", option, "-o", "/dev/null", format_text("%d.000.json", regions)).status, 0);
        double seconds = seconds_now() - start;
        if (seconds < best) best = seconds;
    }
    return best;
}

static void converting(void) {
    static const char *const options[] = {"--view=tree",     "--view=flat",    "--view=callgraph",
                                          "--format=json",   "--format=html",  "--format=csv",
                                          "--format=folded", "--format=pprof", "--format=trace"};
    generate(REGIONS, 1);
    generate(10 * REGIONS, 1);
    printf("Reading and converting, best of %d. Targets: under 1 s, and a ratio of at most 12.\n", TRIES);
    printf("%-18s %16s %18s %7s\n", "", "100,000 regions", "1,000,000 regions", "ratio");
    for (size_t i = 0; i < STINTI_COUNT_OF(options); i++) {
        double small = best_seconds(options[i], REGIONS), large = best_seconds(options[i], 10 * REGIONS);
        printf("%-18s %14.3f s %16.3f s %7.1f\n", options[i], small, large, large / small);
        fflush(stdout);
    }
}

/* Runs the command on 10, 100 and 1,000 files. */
static void read_many(const char *words, int regions) {
    static const struct {
        const char *pattern;
        size_t files;
    } sets[] = {{"*.00?.json", 10}, {"*.0??.json", 100}, {"*.json", 1000}};
    double first = 0;
    generate(regions, 1000);
    for (size_t i = 0; i < STINTI_COUNT_OF(sets); i++) {
        CHECK_EQUAL(count_files(sets[i].pattern), sets[i].files);
        double start = seconds_now();
        outcome run = RUN("sh", "-c", "exec \"$0\" $1 $2 >/dev/null", STINT, words, sets[i].pattern);
        double seconds = seconds_now() - start, peak = (double)run.peak_rss / STINTI_MIB;
        CHECK_EQUAL(run.status, 0);
        if (!i) first = peak;
        printf("%5zu files %8.3f s, %5.2f ms each %7.1f MiB at the peak, %.2f times that of 10\n",
               sets[i].files, seconds, 1e3 * seconds / (double)sets[i].files, peak, peak / first);
    }
}

static void merging(void) {
    printf("Merging files of %d regions. Target: memory does not grow with the files.\n", MERGED_REGIONS);
    read_many("report --format=json -o /dev/null", MERGED_REGIONS);
}

static void studying(void) {
    printf("Studying time and memory in files of %d regions, in 10 groups. Targets: the same time for each "
           "file,\n"
           "and about 18 bytes more for each region in each file.\n",
           STUDIED_REGIONS);
    read_many("study --by size", STUDIED_REGIONS);
}

int main(int argc, char **argv) {
    static const named_function benchmarks[] = {NAMED(converting), NAMED(merging), NAMED(studying), NO_MORE};
    static const named_function scenarios[] = {NAMED(write_profiles), NO_MORE};
    command_timeout = 600;
    return run_tests(argc, argv, benchmarks, scenarios);
}
