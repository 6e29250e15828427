/* What stint's regions cost, beside the bare readings that they have to take. */
#include "cases.h"

#include <stint/stint.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

STINT_BUNDLE(timer, wall_clock);
STINT_BUNDLE(perf, wall_clock, cpu_clock, peak_rss, page_rss);

STINT_BUNDLE(on_thread, wall_clock, thread_cpu_clock);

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

/* A chain of multiplications. */
static void work(void) {
    uint64_t number = 3;
    for (int i = 0; i < steps_of_work; i++) {
        number *= number;
        __asm__ volatile("" : "+r"(number));
    }
}

static void only_work(size_t laps) { REPEAT(laps) work(); }

static void read_usage_and_sizes(void) {
    static int statm;
    struct rusage usage;
    char text[128];
    if (!statm) statm = open("/proc/self/statm", O_RDONLY);
    sink = getrusage(RUSAGE_SELF, &usage) + pread(statm, text, sizeof text, 0);
}

static void bare_system_calls(size_t laps) {
    REPEAT(laps) {
        read_usage_and_sizes();
        work();
        read_usage_and_sizes();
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

/* A server's requests, which come in no order. */
#define SERVE(work)                             \
    static uint32_t random = 1;                 \
    REPEAT(laps) {                              \
        random = random * 1664525 + 1013904223; \
        switch (random >> 30) {                 \
        case 0:                                 \
            work("get", 0);                     \
            break;                              \
        case 1:                                 \
            work("put", 1);                     \
            break;                              \
        case 2:                                 \
            work("delete", 2);                  \
            break;                              \
        default:                                \
            work("list the keys", 3);           \
        }                                       \
    }
/* The numbers keep the compiler from making one case of the four. */
#define BARE_REQUEST(label, number)                      \
    {                                                    \
        int64_t start = stinti_os_counter();             \
        __asm__ volatile("" : : "i"(number) : "memory"); \
        sink = stinti_os_counter() - start;              \
        __asm__ volatile("" : : "i"(number));            \
    }
#define TIMED_REQUEST(label, number)                     \
    {                                                    \
        STINT_SCOPE(timer, label);                       \
        __asm__ volatile("" : : "i"(number) : "memory"); \
    }

static void bare_requests(size_t laps) { SERVE(BARE_REQUEST) }
static void timed_requests(size_t laps) { SERVE(TIMED_REQUEST) }

static void function(size_t laps) {
    REPEAT(laps) {
        STINT_FUNCTION(timer);
        SOME_WORK();
    }
}

static void long_label(size_t laps) {
    REPEAT(laps) {
        STINT_SCOPE(timer, "fifteen letters");
        SOME_WORK();
    }
}

static void value(size_t laps) {
    STINT_SCOPE(timer, "values");
    REPEAT(laps) stint_value("residual", (double)lap);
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
    REPEAT(laps) {
        STINT_SCOPE(perf, "four");
        work();
    }
}

static void four_components_apart(size_t laps) {
    REPEAT(laps) {
        work();
        STINT_SCOPE(perf, "apart");
        work();
    }
}

static void twice_the_work(size_t laps) { only_work(2 * laps); }

static void thread_time(size_t laps) {
    REPEAT(laps) {
        STINT_SCOPE(on_thread, "thread");
        SOME_WORK();
    }
}

static void thread_time_with_work(size_t laps) {
    REPEAT(laps) {
        work();
        STINT_SCOPE(on_thread, "working thread");
        work();
    }
}

/* With work in and between the laps, so that no edge shares another's reading. */
#define ALONE(component)                               \
    STINT_BUNDLE(only_##component, component);         \
    static void component##_alone(size_t laps) {       \
        REPEAT(laps) {                                 \
            work();                                    \
            STINT_SCOPE(only_##component, #component); \
            work();                                    \
        }                                              \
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
    {"two bare counter reads", two_counter_reads, two_counter_reads, 0, 24000, 0, NULL},
    {"wall_clock scope", scope, two_counter_reads, 1.2, 24000, 74, NULL},
    {"  with a label of 15 characters", long_label, two_counter_reads, 1.2, 24000, 84, NULL},
    {"  by STINT_FUNCTION", function, two_counter_reads, 1.2, 24000, 84, NULL},
    {"  through a handle", handle, two_counter_reads, 1.2, 24000, 75, NULL},
    {"  from a shared library", scope_in_library, two_counter_reads, 1.2, 24000, 85, NULL},
    {"  through stint_begin", begin_and_end, two_counter_reads, 1.5, 24000, 130, NULL},
    {"  three alternating labels", three_labels, two_counter_reads, 1.2, 24000, 85, NULL},
    {"  1,000 siblings", few_siblings, two_counter_reads, 1.5, 34000, 130, NULL},
    {"  1,000 siblings in random order", shuffled_siblings, two_counter_reads, 2.2, 96000, 0, NULL},
    {"  100,000 siblings", many_siblings, two_counter_reads, 10, 17 * MANY_SIBLINGS, 0, NULL},
    {"  disabled at run time", disabled, two_counter_reads, 0.1, 240000, 0, NULL},
    {"four cases at random, bare reads", bare_requests, bare_requests, 0, 24000, 0, NULL},
    {"  each with a literal label", timed_requests, bare_requests, 1.3, 24000, 0, NULL},
    {"stint_value, against a scope", value, scope, 0.5, 96000, 0, NULL},
    {"STINT_SCOPE_EVERY, n = 64", one_lap_in_64, two_counter_reads, 0, 96000, 0, NULL},
    {"stint_sample_every, not due", sample_not_due, two_counter_reads, 0.25, 96000, 0, NULL},
    {"the work of a lap", only_work, NULL, 0, 1000, 0, NULL},
    {"  twice", twice_the_work, NULL, 0, 1000, 0, NULL},
    {"bare getrusage and statm, twice", bare_system_calls, bare_system_calls, 0, 1000, 0, only_work},
    {"wall, CPU, peak and page RSS", four_components, bare_system_calls, 0.6, 1000, 700, only_work},
    {"  with work between the laps too", four_components_apart, bare_system_calls, 1.12, 1000, 700,
     twice_the_work},
    {"wall and thread CPU time", thread_time, two_counter_reads, 4, 24000, 0, NULL},
    {"  with work in and between laps", thread_time_with_work, two_counter_reads, 4, 1000, 0, twice_the_work},
    {"cpu_clock alone", cpu_clock_alone, NULL, 0, 1000, 450, twice_the_work},
    {"thread_cpu_clock alone", thread_cpu_clock_alone, NULL, 0, 1000, 450, twice_the_work},
    {"minor_faults alone", minor_faults_alone, NULL, 0, 1000, 450, twice_the_work},
    {"page_rss alone", page_rss_alone, NULL, 0, 1000, 450, twice_the_work},
    {"peak_rss alone", peak_rss_alone, NULL, 0, 1000, 450, twice_the_work},
    {"region_peak_rss alone", region_peak_rss_alone, NULL, 0, 50, 0, twice_the_work},
    {"read_chars alone", read_chars_alone, NULL, 0, 50, 0, twice_the_work},
    {"task_clock alone", task_clock_alone, NULL, 0, 200, 0, twice_the_work},
    {NULL, NULL, NULL, 0, 0, 0, NULL}};
