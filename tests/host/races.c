/* Everything at once, for ThreadSanitizer: threads come and go during snapshots, samples and checkpoints. */
#include "host.h"

enum { WAVES = 20, THREADS = 4, LAPS = 40, ALL_LAPS = WAVES * THREADS * LAPS };

static _Atomic int64_t level;
static int64_t read_level(void) { return level; }
STINT_COMPONENT(level, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_level, "Laps under way");
STINT_BUNDLE(busy, wall_clock, cpu_clock, thread_cpu_clock, page_rss, region_peak_rss, level);

static stint_place place;
static atomic_bool is_over;
static pthread_mutex_t handover = PTHREAD_MUTEX_INITIALIZER;
static perf in_flight;

static void *race(void *number) {
    STINT_SCOPE_AT(busy, place, "worker");
    for (int lap = 0; lap < LAPS; lap++, level++) {
        char label[16];
        snprintf(label, sizeof label, "%d", (int)(level % 50));
        STINT_SCOPE(timer, "lap");
        one_lap(label);
        stint_begin("begun");
        stint_sample_every(1e-4);
        stint_end("begun");
        STINT_SCOPE_EVERY(timer, "hot", 4);
        perf next = perf_start_async("request");
        pthread_mutex_lock(&handover);
        perf last = in_flight;
        in_flight = next;
        pthread_mutex_unlock(&handover);
        perf_stop(&last);
    }
    if (!number) stint_mark();
    return NULL;
}

static void *observe(void *unused) {
    for (uint64_t seen = 0, round = 0; !is_over; round++, sleep_for(1)) {
        stint_set("exclude", round % 2 ? "nothing" : "");
        stint_set("growth", round % 2 ? "1000000" : "off");
        stint_mark();
        CHECK(!stint_write("during.json"));
        const stinti_profile *profile = load_profile("during.json");
        if (!has_region(profile, "main/worker/lap")) continue;
        const stinti_region *laps = region_at(profile, "main/worker/lap");
        CHECK_BETWEEN(laps->count, seen, ALL_LAPS);
        CHECK(laps->open <= THREADS && !laps->unfinished);
        if (has_metric(profile, "main/worker/lap", "wall_clock"))
            CHECK(metric_at(profile, "main/worker/lap", "wall_clock")->statistics.laps <= laps->count);
        seen = laps->count;
    }
    return unused;
}

static void commotion(void) {
    STINT_SCOPE(busy, "main");
    place = stint_here();
    in_flight = perf_start_async("first");
    pthread_t observer = start_thread(observe, NULL);
    for (int wave = 0; wave < WAVES; wave++) run_threads(race, THREADS);
    is_over = true;
    join_thread(observer);
    perf_stop(&in_flight);
}

static void counts_stay_exact_whatever_runs_beside_them(void) {
    outcome run = RUN(TO_FILE, "STINT_SAMPLE=200us", "STINT_CHECKPOINT=1ms", "STINT_TIMELINE=8",
                      "STINT_SIGNALS=1", SCENARIO(commotion));
    CHECK_EQUAL(run.status, 0);
    const stinti_profile *profile = load_profile("p.json");
    CHECK_EQUAL(region_at(profile, "main/worker")->threads, WAVES * THREADS);
    CHECK_ROW(profile, "main/worker/lap/begun", ALL_LAPS, 0, 0);
    CHECK_ROW(profile, "main/worker/lap/hot/request", ALL_LAPS, 0, 0);
    CHECK_EQUAL(metric_at(profile, "main/worker/lap", "wall_clock")->statistics.laps, ALL_LAPS);
    CHECK_EQUAL(metric_at(profile, "main", "level")->peak, ALL_LAPS);
    CHECK(profile->timeline.count && profile->windows.count);
}

static const named_function tests[] = {NAMED(counts_stay_exact_whatever_runs_beside_them), NO_MORE};
static const named_function scenarios[] = {NAMED(commotion), NO_MORE};
const suite races_suite = {"races", tests, scenarios};
