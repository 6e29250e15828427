/* Threads hand one job round a ring, so each has moved whenever it is looked at again, which costs the most.
 * Usage: relay THREADS MILLISECONDS. Prints the jobs done per second. */
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 1000, JOB_STEPS = 50000 };

static sem_t turns[MOST_THREADS];
static long thread_count;
static volatile uint64_t state = 1;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void take_turn(long seat) {
    uint64_t value = state;
    for (int i = 0; i < JOB_STEPS; i++) value = (value ^ value >> 29) * UINT64_C(6364136223846793005);
    state = value;
    sem_post(&turns[(seat + 1) % thread_count]);
}

static void await_turn(long seat) {
    while (sem_wait(&turns[seat])) continue;
}

static void *relay(void *turn) {
    for (long seat = (sem_t *)turn - turns;; take_turn(seat)) await_turn(seat);
    return NULL;
}

static void run_lap(void) {
    take_turn(0);
    await_turn(0);
}

int main(int argc, char **argv) {
    if (argc != 3 || (thread_count = strtol(argv[1], NULL, 10)) < 1 || thread_count > MOST_THREADS) return 2;
    pthread_t thread;
    for (long seat = 0; seat < thread_count; seat++)
        if (sem_init(&turns[seat], 0, 0) || (seat && pthread_create(&thread, NULL, relay, &turns[seat])))
            return 1;
    run_lap();
    long jobs = 0;
    double start = now(), end = start + strtod(argv[2], NULL) / 1000;
    for (; now() < end; jobs += thread_count) run_lap();
    printf("%f\n", (double)jobs / (now() - start));
    return 0;
}
