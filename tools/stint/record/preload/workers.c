/* Libraries start their workers with every signal blocked, so that the program's signals go elsewhere. That
 * would hide all their work. Such a thread begins with the sampler's signal open, until it waits for it. */
#include "preload.h"

#include <stint/stacks/timers.h>

#include <pthread.h>
#include <signal.h>

static uintptr_t next_pthread_create, next_sigwait, next_sigwaitinfo, next_sigtimedwait;

/* A program that names the signal, and does not just block all, has a use for it. */
static bool blocks_all(void) {
    sigset_t mask, pending;
    return !pthread_sigmask(SIG_BLOCK, NULL, &mask) && sigismember(&mask, STINTI_SAMPLE_SIGNAL) &&
           sigismember(&mask, SIGRTMAX) && sigismember(&mask, SIGVTALRM) && !sigpending(&pending) &&
           !sigismember(&pending, STINTI_SAMPLE_SIGNAL);
}

/* Past <stint/stacks.h>, which has stopped this thread's timer and is to leave it so. */
static void change_mask_unseen(int how) {
    uint64_t signal = stinti_signal_bit(STINTI_SAMPLE_SIGNAL);
    STINTI_SYSCALL(SYS_rt_sigprocmask, how, &signal, NULL, sizeof signal);
}

int create_open_thread(void *thread, const void *attributes, void *(*start)(void *), void *argument) {
    bool opens = is_sampling() && blocks_all();
    if (opens) change_mask_unseen(SIG_UNBLOCK);
    int error = NEXT(pthread_create)(thread, attributes, start, argument);
    if (opens) change_mask_unseen(SIG_BLOCK);
    return error;
}

static const sigset_t *close_before_waiting(const sigset_t *awaited) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, STINTI_SAMPLE_SIGNAL);
    if (sigismember(awaited, STINTI_SAMPLE_SIGNAL)) pthread_sigmask(SIG_BLOCK, &one, NULL);
    return awaited;
}

EXPORTED int sigwait(const sigset_t *awaited, int *number) {
    return NEXT(sigwait)(close_before_waiting(awaited), number);
}

EXPORTED int sigwaitinfo(const sigset_t *awaited, siginfo_t *info) {
    return NEXT(sigwaitinfo)(close_before_waiting(awaited), info);
}

EXPORTED int sigtimedwait(const sigset_t *awaited, siginfo_t *info, const struct timespec *timeout) {
    return NEXT(sigtimedwait)(close_before_waiting(awaited), info, timeout);
}
