/* A thread pool. Each task carries the place that submitted it, so its work appears there; and an
 * asynchronous region, which the worker stops, for its time in the queue. */
#include <stint/stint.h>

#include <pthread.h>
#include <stdio.h>

STINT_BUNDLE(timer, wall_clock);

enum { WORKERS = 2, MOST_TASKS = 64 };

typedef struct {
    stint_place origin;
    timer queued;
    int terms;
    double result;
} task;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    task tasks[MOST_TASKS];
    int submitted, taken;
    bool is_closed;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void submit(int terms) {
    task next = {stint_here(), timer_start_async("queued"), terms, 0};
    pthread_mutex_lock(&pool.lock);
    pool.tasks[pool.submitted++] = next;
    pthread_cond_signal(&pool.changed);
    pthread_mutex_unlock(&pool.lock);
}

static task *take(void) {
    pthread_mutex_lock(&pool.lock);
    while (pool.taken == pool.submitted && !pool.is_closed) pthread_cond_wait(&pool.changed, &pool.lock);
    task *next = pool.taken < pool.submitted ? &pool.tasks[pool.taken++] : NULL;
    pthread_mutex_unlock(&pool.lock);
    return next;
}

static void *work(void *unused) {
    for (task *next; (next = take());) {
        timer_stop(&next->queued);
        STINT_SCOPE_AT(timer, next->origin, "run");
        for (int i = 1; i <= next->terms; i++) next->result += 1.0 / i;
    }
    return unused;
}

static void submit_batch(const char *name, int tasks, int terms) {
    STINT_SCOPE(timer, name);
    for (int i = 0; i < tasks; i++) submit(terms);
}

int main(void) {
    STINT_SCOPE(timer, "main");
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&workers[i], NULL, work, NULL)) return 1;

    submit_batch("videos", 4, 10000000);
    submit_batch("thumbnails", 40, 100000);

    pthread_mutex_lock(&pool.lock);
    pool.is_closed = true;
    pthread_cond_broadcast(&pool.changed);
    pthread_mutex_unlock(&pool.lock);
    for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
    printf("%.3f\n", pool.tasks[0].result);
}
