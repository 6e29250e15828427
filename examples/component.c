/* A component of the program's own: a counter of work done, and a gauge of work waiting. */
#include <stint/stint.h>

static int64_t jobs_done, jobs_waiting;

static int64_t read_done(void) { return jobs_done; }
static int64_t read_waiting(void) { return __atomic_load_n(&jobs_waiting, __ATOMIC_RELAXED); }

STINT_COMPONENT(jobs, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, read_done, "Jobs done");
STINT_COMPONENT(queue_depth, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_waiting, "Jobs waiting");

STINT_BUNDLE(server, wall_clock, jobs, queue_depth);

static void accept_jobs(int count) {
    STINT_FUNCTION(server);
    __atomic_fetch_add(&jobs_waiting, count, __ATOMIC_RELAXED);
}

static void drain_queue(void) {
    STINT_FUNCTION(server);
    jobs_done += __atomic_exchange_n(&jobs_waiting, 0, __ATOMIC_RELAXED);
}

int main(void) {
    STINT_SCOPE(server, "serve");
    for (int burst = 1; burst <= 4; burst++) {
        accept_jobs(10 * burst);
        drain_queue();
    }
}
