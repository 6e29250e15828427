/* A program with nested regions, workers and async laps, whose profile the export tests convert. */
#include <stint/stint.h>

#include <pthread.h>
#include <unistd.h>

STINT_BUNDLE(perf, wall_clock, cpu_clock, page_rss);

static void *work(void *place) {
    STINT_SCOPE_AT(perf, *(stint_place *)place, "work");
    usleep(2000);
    return NULL;
}

static int solve(void) {
    STINT_SCOPE(perf, "solve");
    stint_place here = stint_here();
    pthread_t workers[2];
    for (int i = 0; i < 2; i++)
        if (pthread_create(&workers[i], NULL, work, &here)) return 1;
    return pthread_join(workers[0], NULL) | pthread_join(workers[1], NULL);
}

int main(void) {
    STINT_SCOPE(perf, "main");
    perf first = perf_start_async("request"), second = perf_start_async("request");
    for (int i = 0; i < 5; i++) {
        STINT_SCOPE(perf, "step");
        STINT_SCOPE(perf, "assemble");
        usleep(500);
    }
    perf_stop(&first);
    perf_stop(&second);
    return solve();
}
