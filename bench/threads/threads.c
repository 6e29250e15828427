/* What threads cost: a pair on one thread and on two, the memory that short threads leave, and whether a
 * checkpoint holds up a thread that is measuring. */
#include "../together.h"

#include <stint/stint.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

STINT_BUNDLE(timer, wall_clock);

enum { PAIRS = 25000, ROUNDS = 1000, SHORT_THREADS = 10000, REGIONS = 100000, FEW_PAIRS = 1000 };

static void run_pairs(int count) {
    for (int i = 0; i < count; i++) {
        STINT_SCOPE(timer, "pair");
    }
}

static void run_batch(void) { run_pairs(PAIRS); }

static void read_counter_twice(void) {
    for (int i = 0; i < 2 * PAIRS; i++) stinti_os_counter();
}

/* Two processors of one core share its counter, which the bare reads then show. */
static void compare_one_thread_with_two(void) {
    double pairs[MOST_THREADS] = {0}, bare[MOST_THREADS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < MOST_THREADS; i++) {
            keep_best_together(&pairs[i], run_batch, i + 1);
            keep_best_together(&bare[i], read_counter_twice, i + 1);
        }
    }
    double ratio = pairs[1] / pairs[0];
    printf("a pair: %.1f ns on one thread, and %.2f times that on two (bare reads %.2f, target 1.10)%s\n",
           pairs[0] / PAIRS, ratio, bare[1] / bare[0], verdict(ratio, 1.1));
}

static void *live_briefly(void *unused) {
    STINT_SCOPE(timer, "job");
    run_pairs(100);
    return unused;
}

static void weigh_short_threads(void) {
    int64_t before = stint_page_rss.record();
    for (int i = 0; i < SHORT_THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, live_briefly, NULL) || pthread_join(thread, NULL)) exit(1);
    }
    printf("%d short threads: %+.0f KiB resident (target: under 1024 KiB)\n", SHORT_THREADS,
           (double)(stint_page_rss.record() - before) / 1024);
}

static long times_blocked(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* The longest gap includes whatever else the machine ran; a wait for a lock would also count as blocking. */
static double measure_for_two_seconds(const char *circumstance) {
    double start = nanoseconds_by(CLOCK_MONOTONIC), cpu = nanoseconds_by(CLOCK_THREAD_CPUTIME_ID),
           last = start, longest = 0, pairs = 0;
    long blocked = times_blocked();
    while (last - start < 2e9) {
        run_pairs(FEW_PAIRS);
        pairs += FEW_PAIRS;
        double end = nanoseconds_by(CLOCK_MONOTONIC);
        if (end - last > longest) longest = end - last;
        last = end;
    }
    double cost = (nanoseconds_by(CLOCK_THREAD_CPUTIME_ID) - cpu) / pairs;
    printf("%s: %.1f ns a pair, blocked %ld times, longest gap %.2f ms\n", circumstance, cost,
           times_blocked() - blocked, longest / 1e6);
    return cost;
}

static void compare_with_checkpoints(void) {
    char path[64], label[16];
    snprintf(path, sizeof path, "%s/stint-bench-%d.json", P_tmpdir, getpid());
    for (int i = 0; i < REGIONS; i++) {
        snprintf(label, sizeof label, "%d", i);
        STINT_SCOPE(timer, label);
    }
    double start = nanoseconds_by(CLOCK_MONOTONIC);
    if (stint_write(path)) exit(1);
    printf("one checkpoint of %d regions: %.0f ms\n", REGIONS,
           (nanoseconds_by(CLOCK_MONOTONIC) - start) / 1e6);
    remove(path);
    double without = measure_for_two_seconds("without checkpoints");
    stint_set("output", path);
    stint_set("checkpoint", "1ms");
    double with = measure_for_two_seconds("with checkpoints, one after another");
    printf("checkpoints: %.2fx (target: the measuring thread is never blocked)\n", with / without);
    stint_set("output", "none");
    sleep(2); /* a checkpoint that is under way would bring the file back */
    if (remove(path)) exit(1);
}

int main(void) {
    weigh_short_threads();
    compare_one_thread_with_two();
    compare_with_checkpoints();
}
