/* What counting adds to a malloc and free pair, on one thread and on two. The bare pair calls the allocator's
 * own functions in the same process, so LD_PRELOAD can choose another allocator. */
#include <stint/heap.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 200000, ROUNDS = 60, HELD = 256, MOST_THREADS = 2 };

typedef struct {
    const char *name;
    size_t blocks, size_mask;
} pattern;

static void *(*bare_malloc)(size_t);
static void (*bare_free)(void *);
static const pattern *current;
static pthread_barrier_t barrier;

/* In CPU time, so that other processes do not count. Inlined, so that each pair is called as in a program:
 * the bare one through a pointer into its library, and the counted one directly. */
static inline __attribute__((always_inline)) double time_pairs(void *(*allocate)(size_t),
                                                               void (*release)(void *)) {
    void *blocks[HELD] = {NULL};
    size_t slot_mask = current->blocks - 1, size_mask = current->size_mask;
    int64_t start = stint_thread_cpu_clock.record();
    for (size_t i = 0; i < PAIRS; i++) {
        release(blocks[i & slot_mask]);
        blocks[i & slot_mask] = allocate(32 + (i * 2654435761u >> 8 & size_mask));
    }
    int64_t end = stint_thread_cpu_clock.record();
    for (size_t i = 0; i < HELD; i++) release(blocks[i]);
    return (double)(end - start) / PAIRS;
}

static void *work(void *result) {
    double(*times)[ROUNDS] = result;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        times[round % 2][round / 2] =
            round % 2 ? time_pairs(malloc, free) : time_pairs(bare_malloc, bare_free);
    }
    return NULL;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Medians, since in the best round of two threads they may not have run at once. Gives the counted pair. */
static double measure(unsigned threads, bool *is_met) {
    double times[MOST_THREADS][2][ROUNDS], medians[2] = {0, 0};
    pthread_t workers[MOST_THREADS];
    pthread_barrier_init(&barrier, NULL, threads);
    for (unsigned i = 0; i < threads; i++)
        if (pthread_create(&workers[i], NULL, work, times[i])) exit(2);
    for (unsigned i = 0; i < threads; i++) {
        pthread_join(workers[i], NULL);
        for (int counted = 0; counted < 2; counted++) {
            qsort(times[i][counted], ROUNDS, sizeof(double), compare);
            medians[counted] += times[i][counted][ROUNDS / 2] / threads;
        }
    }
    pthread_barrier_destroy(&barrier);
    double added = medians[1] - medians[0], allowed = medians[0] * 1.5 > 10 ? medians[0] * 1.5 : 10;
    printf("%-24s %7u %7.1f %8.1f %7.1f %8.1f\n", current->name, threads, medians[0], medians[1], added,
           allowed);
    *is_met = *is_met && added <= allowed;
    return medians[1];
}

int main(void) {
    static const pattern patterns[] = {{"one block of 32 B", 1, 0}, {"256 blocks up to 543 B", HELD, 511}};
    void *allocate = dlsym(RTLD_NEXT, "malloc"), *release = dlsym(RTLD_NEXT, "free");
    if (stint_heap_live.record() == STINT_UNAVAILABLE) return fputs("the heap is not counted\n", stderr), 2;
    memcpy((void *)&bare_malloc, (void *)&allocate, sizeof allocate);
    memcpy((void *)&bare_free, (void *)&release, sizeof release);
    bool is_met = true;
    printf("%-24s %7s %7s %8s %7s %8s\n", "ns a pair", "threads", "bare", "counted", "added", "allowed");
    for (current = patterns; current < patterns + STINTI_COUNT_OF(patterns); current++) {
        double one = measure(1, &is_met), ratio = measure(2, &is_met) / one;
        printf("  two threads cost %.2f times one (allowed: 1.20)\n", ratio);
        is_met = is_met && ratio <= 1.2;
    }
    return !is_met;
}
