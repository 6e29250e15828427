/* Where a signal's default action would end the process, a handler saves its part first. The program is still
 * told that the action is the default: Python, for one, takes over Ctrl-C only if it is. */
#include "preload.h"

#include <stint/os/os.h>

#include <signal.h>

static uintptr_t next_sigaction, next_signal;
static bool is_watching;

static bool ends_process(int number) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP,  SIGABRT,
                                SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2,  SIGPIPE,
                                SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGVTALRM};
    for (size_t i = 0; i < STINTI_COUNT_OF(fatal); i++)
        if (fatal[i] == number) return true;
    return false;
}

static void save_and_die(int number, siginfo_t *info, void *context STINTI_UNUSED) {
    stinti_os_signal_mask mask;
    stinti_os_hold_signals(&mask);
    save_last_part(number);
    NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    stinti_raise_again(number, info);
    /* The first process of a container survives what it does not handle. */
    if (stinti_is_process_one()) resume_recording();
    /* Only this signal is let through, so that no handler of the program's runs after its death. */
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_UNBLOCK, &one, NULL);
    stinti_os_restore_signals(&mask);
}

static bool is_ours(plain_handler handler) { return (uintptr_t)handler == (uintptr_t)save_and_die; }

static void stand_in_for_default(int number) {
    struct sigaction action;
    if (!is_watching || !ends_process(number) || stinti_is_process_one() ||
        NEXT(sigaction)(number, NULL, &action) || action.sa_handler != SIG_DFL)
        return;
    action.sa_sigaction = save_and_die;
    action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    NEXT(sigaction)(number, &action, NULL);
}

void watch_signals(void) {
    (void)NEXT(signal);
    is_watching = true;
    for (int number = 1; number < SIGRTMIN; number++) stand_in_for_default(number);
}

int guarded_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    bool is_default = action && action->sa_handler == SIG_DFL;
    if (NEXT(sigaction)(number, action, previous)) return -1;
    if (is_default) stand_in_for_default(number);
    if (previous && is_ours(previous->sa_handler)) {
        previous->sa_handler = SIG_DFL;
        previous->sa_flags &= ~(SA_SIGINFO | SA_ONSTACK);
    }
    return 0;
}

static plain_handler after_signal(int number, plain_handler handler, plain_handler previous) {
    if (handler == SIG_DFL && previous != SIG_ERR) stand_in_for_default(number);
    return is_ours(previous) ? SIG_DFL : previous;
}

plain_handler guarded_signal(int number, plain_handler handler) {
    return after_signal(number, handler, NEXT(signal)(number, handler));
}

#ifdef __GLIBC__
static uintptr_t next_sysv_signal;

/* <stint/stacks.h> hands `signal` on to this in strict C. */
EXPORTED plain_handler sysv_signal(int number, plain_handler handler) {
    return after_signal(number, handler, NEXT(sysv_signal)(number, handler));
}
#endif
