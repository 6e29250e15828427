/* What a heap_live region costs, in wall_clock regions: on one thread, and among 1,000 that have all used the
 * heap and have a region open. Each region allocates a block, whose own cost is taken off. */
#include "../figures.h"

#include <stint/heap.h>

#include <stdio.h>

STINT_BUNDLE(timer, wall_clock);
STINT_BUNDLE(live, heap_live);

enum { LAPS = 2000, ROUNDS = 3, CROWD = 1000 };

static pthread_barrier_t barrier;
static double ratios[CROWD], costs[CROWD];

static void use_block(void) {
    void *volatile block = malloc(100);
    free(block);
}

static void in_no_region(void) { use_block(); }

static void in_timer(void) {
    STINT_SCOPE(timer, "timer");
    use_block();
}

static void in_live(void) {
    STINT_SCOPE(live, "live");
    use_block();
}

/* By the thread's CPU time, since most threads wait for a processor. */
static double best_lap(void (*lap)(void), int rounds) {
    double best = 0;
    for (int round = 0; round < rounds; round++) {
        double start = nanoseconds_by(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < LAPS; i++) lap();
        double time = (nanoseconds_by(CLOCK_THREAD_CPUTIME_ID) - start) / LAPS;
        if (!round || time < best) best = time;
    }
    return best;
}

static void measure(size_t index, int rounds) {
    double bare = best_lap(in_no_region, rounds);
    costs[index] = best_lap(in_live, rounds) - bare;
    ratios[index] = costs[index] / (best_lap(in_timer, rounds) - bare);
}

static void *work(void *index) {
    STINT_SCOPE(live, "thread");
    best_lap(in_no_region, 1);
    pthread_barrier_wait(&barrier);
    measure((size_t)index, ROUNDS);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void print_row(size_t threads) {
    double ratio = median(ratios, threads);
    printf("%7zu %12.1f %8.2f %8.2f%s\n", threads, median(costs, threads), ratio, 3.0, verdict(ratio, 3));
}

int main(void) {
    static pthread_t threads[CROWD];
    if (stint_heap_live.record() == STINT_UNAVAILABLE) return fputs("the heap is not counted\n", stderr), 2;
    stint_set("output", "/dev/null");
    printf("%7s %12s %8s %8s\n", "threads", "ns a region", "ratio", "target");
    measure(0, 100 * ROUNDS);
    print_row(1);
    pthread_barrier_init(&barrier, NULL, CROWD);
    for (size_t i = 0; i < CROWD; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i)) return 2;
    for (size_t i = 0; i < CROWD; i++) pthread_join(threads[i], NULL);
    print_row(CROWD);
}
