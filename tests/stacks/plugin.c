/* Built twice, with the same code under another name. */
#include "subject.h"

#include <signal.h>

OWN_FRAME void NAME(double milliseconds) { spin(milliseconds); }

/* Nameless once it is stripped, and right after a function that keeps its name. */
OWN_FRAME static void hidden(void) {
    spin(50);
    spin(50);
}

OWN_FRAME void call_hidden(void) { hidden(); }

OWN_FRAME void *work_in_plugin(void *unused) {
    spin(300);
    return unused;
}

void start_worker(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_in_plugin, NULL)) return;
    while (pthread_tryjoin_np(thread, NULL)) spin(1);
}

void work_with_signals_blocked(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    spin(200);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void do_nothing(int number STINTI_UNUSED) {}

void take_the_signal(void) { signal(SIGURG, do_nothing); }
