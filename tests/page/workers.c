/* One thread holds 100 MiB in `decode`, while another keeps entering a short region. */
#include <stint/stint.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

STINT_BUNDLE(timer, wall_clock);

enum { HELD = 100 << 20 };

static atomic_bool finished;

static void pause_for(long milliseconds) { nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL); }

static void *log_often(void *unused) {
    while (!finished) {
        STINT_SCOPE(timer, "log_wait");
        pause_for(3);
    }
    return unused;
}

static void decode(void) {
    STINT_FUNCTION(timer);
    volatile char *held = malloc(HELD);
    if (!held) exit(1);
    for (size_t i = 0; i < HELD; i += 4096) held[i] = 1;
    /* Long enough for the series to be thinned. */
    pause_for(900);
    free((char *)held);
}

int main(void) {
    pthread_t logger;
    if (pthread_create(&logger, NULL, log_often, NULL)) return 1;
    pause_for(50);
    decode();
    pause_for(50);
    finished = true;
    return pthread_join(logger, NULL);
}
