/* One thread crashes in a program whose regions take long to hand over. Another, which blocks every signal,
 * would go on to exit 0 after a fraction of that time. */
#include <stint/stint.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void *finish(void *crasher) {
    sigset_t all;
    struct timespec first, now;
    clockid_t clock;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_getcpuclockid(*(pthread_t *)crasher, &clock);
    clock_gettime(clock, &first);
    /* By the crasher's own clock, which a busy machine does not advance. */
    do {
        usleep(100);
        clock_gettime(clock, &now);
    } while ((now.tv_sec - first.tv_sec) * 1000000000 + now.tv_nsec - first.tv_nsec < 5000000);
    _exit(write(1, "committed\n", 10) != 10);
}

int main(void) {
    pthread_t self = pthread_self(), other;
    for (int i = 0; i < 20000; i++) {
        char label[20];
        snprintf(label, sizeof label, "step %d", i);
        stint_begin(label);
        stint_end(label);
    }
    pthread_create(&other, NULL, finish, &self);
    usleep(20000);
    raise(SIGSEGV);
    return 1;
}
