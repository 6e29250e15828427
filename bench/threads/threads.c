/* What threads cost: a pair on one thread and on two, the memory that short threads leave, and whether a
 * checkpoint holds up a thread that is measuring. */
#include <stint/stint.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

STINT_BUNDLE(timer, wall_clock);

enum { PAIRS = 100000, BATCHES = 100, SHORT_THREADS = 10000, REGIONS = 100000, FEW_PAIRS = 1000 };

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void run_threads(void *(*function)(void *), double *results, int count) {
    pthread_t threads[2];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, function, &results[i])) exit(1);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static void run_pairs(int count) {
    for (int i = 0; i < count; i++) {
        STINT_SCOPE(timer, "pair");
    }
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

/* The median, because the best batch could be one during which the other thread did not run. */
static void *time_pairs(void *result) {
    double costs[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now(CLOCK_THREAD_CPUTIME_ID);
        run_pairs(PAIRS);
        costs[batch] = (now(CLOCK_THREAD_CPUTIME_ID) - start) / PAIRS;
    }
    *(double *)result = median(costs, BATCHES);
    return NULL;
}

static void compare_one_thread_with_two(void) {
    enum { rounds = 5 };
    double one[rounds], two[rounds], both[2];
    for (int round = 0; round < rounds; round++) {
        run_threads(time_pairs, &one[round], 1);
        run_threads(time_pairs, both, 2);
        two[round] = (both[0] + both[1]) / 2;
    }
    double alone = median(one, rounds), together = median(two, rounds);
    printf("a pair: %.1f ns on one thread, %.1f ns on each of two: %.2fx (target: at most 1.10x)\n", alone,
           together, together / alone);
}

static void *live_briefly(void *unused) {
    STINT_SCOPE(timer, "job");
    run_pairs(100);
    return unused;
}

static void weigh_short_threads(void) {
    double unused;
    int64_t before = stint_page_rss.record();
    for (int i = 0; i < SHORT_THREADS; i++) run_threads(live_briefly, &unused, 1);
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
    double start = now(CLOCK_MONOTONIC), cpu = now(CLOCK_THREAD_CPUTIME_ID), last = start, longest = 0,
           pairs = 0;
    long blocked = times_blocked();
    while (last - start < 2e9) {
        run_pairs(FEW_PAIRS);
        pairs += FEW_PAIRS;
        double end = now(CLOCK_MONOTONIC);
        if (end - last > longest) longest = end - last;
        last = end;
    }
    double cost = (now(CLOCK_THREAD_CPUTIME_ID) - cpu) / pairs;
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
    double start = now(CLOCK_MONOTONIC);
    if (stint_write(path)) exit(1);
    printf("one checkpoint of %d regions: %.0f ms\n", REGIONS, (now(CLOCK_MONOTONIC) - start) / 1e6);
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
