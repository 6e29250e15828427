/* What stint's regions cost, beside the bare readings that they have to take. */
#include "cases.h"

#include <stint/stint.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

STINT_BUNDLE(timer, wall_clock);
STINT_BUNDLE(perf, wall_clock, cpu_clock, peak_rss, page_rss);

static volatile int64_t sink;

/* Keeps the compiler from moving work out of the loop, as the code inside a real region would. */
#define SOME_WORK() __asm__ volatile("" ::: "memory")
#define REPEAT(laps) for (size_t lap = 0; lap < (laps); lap++)

void two_counter_reads(size_t laps) {
    REPEAT(laps) {
        int64_t start = stinti_os_counter();
        sink = stinti_os_counter() - start;
    }
}

static void bare_system_calls(size_t laps) {
    static int statm;
    if (!statm) statm = open("/proc/self/statm", O_RDONLY);
    REPEAT(2 * laps) {
        struct rusage usage;
        char text[128];
        sink = getrusage(RUSAGE_SELF, &usage) + pread(statm, text, sizeof text, 0);
    }
}

static void scope(size_t laps) {
    REPEAT(laps) {
        STINT_SCOPE(timer, "scope");
        SOME_WORK();
    }
}

static void handle(size_t laps) {
    REPEAT(laps) {
        timer run = timer_start("handle");
        SOME_WORK();
        timer_stop(&run);
    }
}

static void begin_and_end(size_t laps) {
    REPEAT(laps) {
        stint_begin("begun");
        SOME_WORK();
        stint_end("begun");
    }
}

static void three_labels(size_t laps) {
    REPEAT(laps / 3) {
        { STINT_SCOPE(timer, "assemble"); }
        { STINT_SCOPE(timer, "solve"); }
        { STINT_SCOPE(timer, "write"); }
    }
}

static void siblings(const char *parent, size_t count, size_t laps) {
    STINT_SCOPE(timer, parent);
    REPEAT(laps / count) {
        for (size_t i = 0; i < count; i++) {
            STINT_SCOPE(timer, numbered_labels[i]);
            SOME_WORK();
        }
    }
}

static void few_siblings(size_t laps) { siblings("few", FEW_SIBLINGS, laps); }
static void many_siblings(size_t laps) { siblings("many", MANY_SIBLINGS, laps); }

static void shuffled_siblings(size_t laps) {
    static uint32_t random = 1;
    STINT_SCOPE(timer, "shuffled");
    REPEAT(laps) {
        random = random * 1664525 + 1013904223;
        STINT_SCOPE(timer, numbered_labels[(uint64_t)random * FEW_SIBLINGS >> 32]);
    }
}

static void disabled(size_t laps) {
    stint_set("enabled", "0");
    scope(laps);
    stint_set("enabled", "1");
}

static void one_lap_in_64(size_t laps) {
    REPEAT(laps) {
        STINT_SCOPE_EVERY(timer, "every", 64);
        SOME_WORK();
    }
}

static void sample_not_due(size_t laps) {
    REPEAT(laps) {
        stint_sample_every(1000);
        SOME_WORK();
    }
}

static void four_components(size_t laps) {
    REPEAT(laps) { STINT_SCOPE(perf, "four"); }
}

#define ALONE(component)                                            \
    STINT_BUNDLE(only_##component, component);                      \
    static void component##_alone(size_t laps) {                    \
        REPEAT(laps) { STINT_SCOPE(only_##component, #component); } \
    }

ALONE(cpu_clock)
ALONE(thread_cpu_clock)
ALONE(minor_faults)
ALONE(page_rss)
ALONE(peak_rss)
ALONE(region_peak_rss)
ALONE(read_chars)
ALONE(task_clock)

const bench_case own_cases[] = {
    {"two bare counter reads", two_counter_reads, two_counter_reads, 0, 24000, 0},
    {"wall_clock scope", scope, two_counter_reads, 1.2, 24000, 75},
    {"  through a handle", handle, two_counter_reads, 1.2, 24000, 75},
    {"  from a shared library", scope_in_library, two_counter_reads, 1.2, 24000, 85},
    {"  through stint_begin", begin_and_end, two_counter_reads, 1.5, 24000, 130},
    {"  three alternating labels", three_labels, two_counter_reads, 1.2, 24000, 85},
    {"  1,000 siblings", few_siblings, two_counter_reads, 1.5, 34000, 130},
    {"  1,000 siblings in random order", shuffled_siblings, two_counter_reads, 0, 24000, 0},
    {"  100,000 siblings", many_siblings, two_counter_reads, 10, 17 * MANY_SIBLINGS, 0},
    {"  disabled at run time", disabled, two_counter_reads, 0.1, 240000, 0},
    {"STINT_SCOPE_EVERY, n = 64", one_lap_in_64, two_counter_reads, 0.25, 96000, 0},
    {"stint_sample_every, not due", sample_not_due, two_counter_reads, 0.25, 96000, 0},
    {"bare getrusage and statm, twice", bare_system_calls, bare_system_calls, 0, 1000, 0},
    {"wall, CPU, peak and page RSS", four_components, bare_system_calls, 1.12, 1000, 1000},
    {"cpu_clock alone", cpu_clock_alone, NULL, 0, 200, 0},
    {"thread_cpu_clock alone", thread_cpu_clock_alone, NULL, 0, 200, 0},
    {"minor_faults alone", minor_faults_alone, NULL, 0, 200, 0},
    {"page_rss alone", page_rss_alone, NULL, 0, 200, 0},
    {"peak_rss alone", peak_rss_alone, NULL, 0, 200, 0},
    {"region_peak_rss alone", region_peak_rss_alone, NULL, 0, 50, 0},
    {"read_chars alone", read_chars_alone, NULL, 0, 50, 0},
    {"task_clock alone", task_clock_alone, NULL, 0, 200, 0},
    {NULL, NULL, NULL, 0, 0, 0}};
