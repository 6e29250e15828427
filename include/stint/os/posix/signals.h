/* Signals, on any POSIX system. */
#ifndef STINTI_OS_POSIX_SIGNALS_H
#define STINTI_OS_POSIX_SIGNALS_H

#include "system.h"

#include <signal.h>
#include <unistd.h>

enum { STINTI_SIGBUS = SIGBUS };

typedef void (*stinti_signal_handler)(int signal, void *info, void *context);
typedef struct sigaction stinti_sigaction;

STINTI_STATIC_ASSERT(sizeof(sigset_t) <= sizeof(stinti_os_signal_mask), "a signal mask must fit");

STINTI_LOCAL void stinti_os_hold_signals(stinti_os_signal_mask *previous) {
    static const int faults[] = {SIGILL, STINTI_SIGTRAP, SIGBUS, SIGFPE, SIGSEGV, SIGSYS};
    sigset_t held, mask;
    sigfillset(&held);
    for (size_t i = 0; i < STINTI_COUNT_OF(faults); i++) sigdelset(&held, faults[i]);
    pthread_sigmask(SIG_BLOCK, &held, &mask);
    memcpy(previous, &mask, sizeof mask);
}

STINTI_LOCAL void stinti_os_restore_signals(const stinti_os_signal_mask *previous) {
    sigset_t mask;
    memcpy(&mask, previous, sizeof mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* What ../chain.h asks of a back end. */

static const int stinti_fatal_signals[] STINTI_UNUSED = {SIGHUP,         SIGINT,  SIGQUIT, SIGILL,
                                                         STINTI_SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,
                                                         SIGSEGV,        SIGPIPE, SIGTERM, STINTI_SIGXCPU};

STINTI_LOCAL bool stinti_exchange_action(int signal, const stinti_sigaction *action,
                                         stinti_sigaction *previous) {
    return sigaction(signal, action, previous) == 0;
}

STINTI_LOCAL bool stinti_is_process_one(void) { return getpid() == 1; }

STINTI_LOCAL uintptr_t stinti_handler_of(const stinti_sigaction *action) {
    return (uintptr_t)action->sa_handler;
}

STINTI_LOCAL bool stinti_runs_once(const stinti_sigaction *action) {
    return (unsigned)action->sa_flags & (unsigned)STINTI_SA_RESETHAND;
}

STINTI_LOCAL void stinti_set_handler(stinti_sigaction *action, int signal, stinti_signal_handler handler) {
    action->STINTI_SA_SIGACTION = (void (*)(int, siginfo_t *, void *))(void (*)(void))handler;
    action->sa_flags = (int)((unsigned)action->sa_flags & ~(unsigned)STINTI_SA_RESETHAND) | STINTI_SA_SIGINFO;
    if (signal == SIGSEGV || signal == SIGBUS) action->sa_flags |= STINTI_SA_ONSTACK;
}

STINTI_LOCAL void stinti_call_handler(const stinti_sigaction *action, int signal, void *info, void *context) {
    if (action->sa_flags & STINTI_SA_SIGINFO)
        action->STINTI_SA_SIGACTION(signal, (siginfo_t *)info, context);
    else
        action->sa_handler(signal);
}

STINTI_LOCAL void stinti_raise_again(int signal, void *info STINTI_UNUSED) { raise(signal); }

STINTI_LOCAL void stinti_os_offer_signal_stack(void *stack, size_t size) {
    stinti_call call = stinti_call_begin();
    stinti_signal_stack offered, present;
    offered.ss_sp = stack;
    offered.ss_size = size;
    offered.ss_flags = 0;
    if (!stinti_libc_sigaltstack(NULL, &present) && present.ss_flags & STINTI_SS_DISABLE)
        stinti_libc_sigaltstack(&offered, NULL);
    stinti_call_end(call, 0);
}

STINTI_LOCAL bool stinti_os_withdraw_signal_stack(void *stack) {
    stinti_call call = stinti_call_begin();
    stinti_signal_stack present;
    int result = stinti_libc_sigaltstack(NULL, &present);
    present.ss_flags = STINTI_SS_DISABLE;
    if (!result && present.ss_sp == stack) result = stinti_libc_sigaltstack(&present, NULL);
    return !stinti_call_end(call, result);
}

STINTI_LOCAL bool stinti_os_is_on_signal_stack(void) {
    stinti_call call = stinti_call_begin();
    stinti_signal_stack present;
    return !stinti_call_end(call, stinti_libc_sigaltstack(NULL, &present)) &&
           present.ss_flags & STINTI_SS_ONSTACK;
}

#endif
