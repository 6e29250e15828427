/* Times a batch of work on several threads at once. */
#ifndef STINT_BENCH_TOGETHER_H
#define STINT_BENCH_TOGETHER_H

#include "figures.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_THREADS = 2 };

typedef struct {
    void (*batch)(void);
    atomic_int *awaited;
    pthread_t thread;
    double start, end;
} worker;

static inline void *work(void *argument) {
    worker *own = argument;
    own->batch(); /* a thread's first laps are dearer */
    for (--*own->awaited; *own->awaited;) continue;
    own->start = nanoseconds_by(CLOCK_MONOTONIC);
    own->batch();
    own->end = nanoseconds_by(CLOCK_MONOTONIC);
    return NULL;
}

/* Keeps the shortest time from the first start to the last end, which threads that took turns cannot win. */
static inline void keep_best_together(double *best, void (*batch)(void), int threads) {
    worker workers[MOST_THREADS];
    atomic_int awaited = threads;
    double start = 0, end = 0;
    for (int i = 0; i < threads; i++) {
        workers[i] = (worker){.batch = batch, .awaited = &awaited};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i])) exit(2);
    }
    for (int i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        if (!i || workers[i].start < start) start = workers[i].start;
        if (workers[i].end > end) end = workers[i].end;
    }
    if (*best <= 0 || end - start < *best) *best = end - start;
}

#endif
