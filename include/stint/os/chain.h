/* Puts a handler in front of whatever a fatal signal would have done. */
#ifndef STINTI_OS_CHAIN_H
#define STINTI_OS_CHAIN_H

#include "platform.h"

#ifdef STINTI_OS_LINUX
#include "linux/signals.h"
#else
#include "posix/signals.h"
#endif

#include <signal.h>

/* A handler of the program's may have replaced ours and call it in turn. Going in front of that one takes a
 * second handler, with its own idea of what comes next; the same one would call itself for ever. */
enum { STINTI_CHAIN_LINKS = 2, STINTI_CHAIN_SIGNALS = 32 };

static struct {
    void (*notice)(int signal, bool is_fatal);
    stinti_sigaction next[STINTI_CHAIN_LINKS][STINTI_CHAIN_SIGNALS];
    uint8_t links[STINTI_CHAIN_SIGNALS];
    bool spent[STINTI_CHAIN_LINKS][STINTI_CHAIN_SIGNALS]; /* a handler that runs once has run */
} stinti_chain STINTI_UNUSED;

STINTI_LOCAL void stinti_first_handler(int signal, void *info, void *context);
STINTI_LOCAL void stinti_second_handler(int signal, void *info, void *context);

static const stinti_signal_handler stinti_handlers[STINTI_CHAIN_LINKS] STINTI_UNUSED = {
    stinti_first_handler, stinti_second_handler};

/* As opposed to a crash. */
STINTI_LOCAL bool stinti_is_request(int signal) {
    return signal != SIGILL && signal != SIGABRT && signal != SIGFPE && signal != SIGSEGV &&
           signal != STINTI_SIGBUS && signal != STINTI_SIGTRAP;
}

/* A later handler of the program's calls the one that it replaced, but would not have called the default
 * action. It cannot mean to go on after a crash, though. */
STINTI_LOCAL bool stinti_means_default(int link, int signal) {
    stinti_sigaction present;
    return !stinti_is_request(signal) || !stinti_exchange_action(signal, NULL, &present) ||
           stinti_handler_of(&present) == (uintptr_t)stinti_handlers[link];
}

STINTI_NEVER_INLINE void stinti_pass_signal(int link, int signal, void *info, void *context) {
    const stinti_sigaction *next = &stinti_chain.next[link][signal];
    bool is_default = stinti_handler_of(next) == (uintptr_t)SIG_DFL ||
                      (stinti_runs_once(next) && STINTI_TEST_AND_SET(stinti_chain.spent[link][signal]));
    int saved = errno;
    stinti_os_signal_mask mask;
    stinti_os_hold_signals(&mask);
    /* The first process of a container survives what it does not handle. */
    bool is_fatal = is_default && stinti_means_default(link, signal) &&
                    (!stinti_is_process_one() || !stinti_is_request(signal));
    STINTI_LOAD(stinti_chain.notice)(signal, is_fatal);
    if (is_fatal) {
        stinti_sigaction by_default;
        memset(&by_default, 0, sizeof by_default);
        stinti_exchange_action(signal, &by_default, NULL);
        stinti_raise_again(signal, info);
    }
    stinti_os_restore_signals(&mask);
    errno = saved;
    if (!is_default) stinti_call_handler(next, signal, info, context);
}

STINTI_LOCAL void stinti_first_handler(int signal, void *info, void *context) {
    stinti_pass_signal(0, signal, info, context);
}

STINTI_LOCAL void stinti_second_handler(int signal, void *info, void *context) {
    stinti_pass_signal(1, signal, info, context);
}

STINTI_LOCAL void stinti_os_notice_signals(void (*notice)(int signal, bool is_fatal)) {
    int saved = errno;
    STINTI_STORE(stinti_chain.notice, notice);
    for (size_t i = 0; i < STINTI_COUNT_OF(stinti_fatal_signals); i++) {
        int signal = stinti_fatal_signals[i], link = stinti_chain.links[signal];
        stinti_sigaction action;
        if (link == STINTI_CHAIN_LINKS || !stinti_exchange_action(signal, NULL, &action)) continue;
        uintptr_t present = stinti_handler_of(&action);
        if (present == (uintptr_t)SIG_IGN || present == (uintptr_t)stinti_handlers[0]) continue;
        stinti_chain.next[link][signal] = action;
        stinti_set_handler(&action, signal, stinti_handlers[link]);
        if (stinti_exchange_action(signal, &action, NULL)) stinti_chain.links[signal]++;
    }
    errno = saved;
}

#endif
