/* A program for builds.sh, in strict C and in C++. */
#include <stint/stacks.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static void *volatile kept;

__attribute__((noinline)) void heavy(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (volatile int i = 0; i < 5000000; i++) continue;
    kept = malloc(1 << 20);
}

static void *work(void *unused) {
    stint_begin("work");
    heavy();
    stint_end("work");
    return unused;
}

int main(void) {
    pthread_t thread;
    signal(SIGURG, SIG_DFL);
    return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
}
