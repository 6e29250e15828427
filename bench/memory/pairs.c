/* What counting adds to a malloc and free pair, on one thread and on two. The bare pair calls the allocator's
 * own functions in the same process, so LD_PRELOAD can choose another allocator. */
#include "../together.h"

#include <stint/heap.h>

#include <dlfcn.h>
#include <stdio.h>

enum { PAIRS = 50000, ROUNDS = 500, HELD = 256 };

typedef struct {
    const char *name;
    size_t blocks, size_mask;
} pattern;

static void *(*bare_malloc)(size_t);
static void (*bare_free)(void *);
static const pattern *current;

/* Inlined, so that each pair is called as in a program: the bare one through a pointer into its library, and
 * the counted one directly. */
static inline __attribute__((always_inline)) void run_pairs(void *(*allocate)(size_t),
                                                            void (*release)(void *)) {
    void *blocks[HELD] = {NULL};
    size_t slot_mask = current->blocks - 1, size_mask = current->size_mask;
    for (size_t i = 0; i < PAIRS; i++) {
        release(blocks[i & slot_mask]);
        blocks[i & slot_mask] = allocate(32 + (i * 2654435761u >> 8 & size_mask));
    }
    for (size_t i = 0; i < HELD; i++) release(blocks[i]);
}

static void bare_pairs(void) { run_pairs(bare_malloc, bare_free); }
static void counted_pairs(void) { run_pairs(malloc, free); }

static void measure(void) {
    double bare[MOST_THREADS] = {0}, counted[MOST_THREADS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < MOST_THREADS; i++) {
            keep_best_together(&bare[i], bare_pairs, i + 1);
            keep_best_together(&counted[i], counted_pairs, i + 1);
        }
    }
    for (int i = 0; i < MOST_THREADS; i++) {
        double base = bare[i] / PAIRS, added = counted[i] / PAIRS - base;
        double allowed = base * 1.5 > 10 ? base * 1.5 : 10;
        printf("%-24s %7d %7.1f %7.1f %8.1f%s\n", current->name, i + 1, base, added, allowed,
               verdict(added, allowed));
    }
    double ratio = counted[1] / counted[0];
    printf("  two threads cost %.2f times one (bare %.2f, target 1.20)%s\n", ratio, bare[1] / bare[0],
           verdict(ratio, 1.2));
}

int main(void) {
    static const pattern patterns[] = {{"one block of 32 B", 1, 0}, {"256 blocks up to 543 B", HELD, 511}};
    void *allocate = dlsym(RTLD_NEXT, "malloc"), *release = dlsym(RTLD_NEXT, "free");
    if (stint_heap_live.record() == STINT_UNAVAILABLE) return fputs("the heap is not counted\n", stderr), 2;
    memcpy((void *)&bare_malloc, (void *)&allocate, sizeof allocate);
    memcpy((void *)&bare_free, (void *)&release, sizeof release);
    printf("%-24s %7s %7s %7s %8s\n", "ns a pair", "threads", "bare", "added", "target");
    for (current = patterns; current < patterns + STINTI_COUNT_OF(patterns); current++) measure();
}
