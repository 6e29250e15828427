/* The report on a fatal signal. */
#ifndef STINTI_RUNTIME_SIGNALS_H
#define STINTI_RUNTIME_SIGNALS_H

#include "output.h"

enum { STINTI_SIGNAL_STACK_SIZE = 256 << 10 };

static struct {
    stinti_lock lock; /* a second thread that crashes must not end the process in the middle of the report */
    uint64_t handled; /* the signals that the program has survived */
    bool is_dying, has_reported_death;
    void *stack; /* for the report, under the lock */
} stinti_signals STINTI_UNUSED;

STINTI_LOCAL bool stinti_has_something_to_report(void) {
    if (!stinti_is_on() || stinti_identity.pid != stinti_os_pid()) return false;
    if (STINTI_LOAD(stinti_phases.has_begun) || STINTI_LOAD(stinti_seats.omitted[STINTI_NO_MEMORY]))
        return true;
    return !stinti_identity.is_forked &&
           (stinti_has_output_file() || stinti_option_value(STINTI_VIEW) & STINTI_VIEW_SUMMARY);
}

STINTI_LOCAL void stinti_report_in_a_hurry(void *signal) {
    STINTI_POKE(stinti_warnings.is_hurried, true);
    stinti_report_now(STINTI_ON_SIGNAL, NULL, *(const int *)signal);
    STINTI_POKE(stinti_warnings.is_hurried, false);
}

/* A program that handles a signal may do so a million times, so only the first is reported. */
STINTI_LOCAL void stinti_report_signal(int signal, bool is_fatal) {
    uint64_t bit = UINT64_C(1) << signal;
    /* A child of vfork shares these variables with its parent. */
    if (stinti_identity.pid != stinti_os_pid()) return;
    if (is_fatal) STINTI_STORE(stinti_signals.is_dying, true);
    if (!is_fatal && __atomic_fetch_or(&stinti_signals.handled, bit, __ATOMIC_RELAXED) & bit) return;
    if (!stinti_option_value(STINTI_SIGNALS) || !stinti_has_something_to_report() ||
        !stinti_lock_take(&stinti_signals.lock, STINTI_PATIENTLY))
        return;
    if (!stinti_signals.has_reported_death) {
        if (is_fatal) stinti_end_checkpoints();
        stinti_signals.has_reported_death = is_fatal;
        if (stinti_signals.stack)
            stinti_os_call_on_stack(stinti_report_in_a_hurry, &signal, stinti_signals.stack,
                                    STINTI_SIGNAL_STACK_SIZE);
        else
            stinti_report_in_a_hurry(&signal);
    }
    stinti_lock_release(&stinti_signals.lock);
}

/* But for the report, a process that is dying on another thread would never have got as far as exit. */
STINTI_LOCAL void stinti_wait_if_dying(void) {
    for (int round = 0; round < 100 && STINTI_LOAD(stinti_signals.is_dying); round++) {
        if (!stinti_lock_take(&stinti_signals.lock, STINTI_PATIENTLY)) return;
        stinti_lock_release(&stinti_signals.lock);
        stinti_pause(10000000);
    }
}

STINTI_NEVER_INLINE void stinti_provide_signal_stack(stinti_seat *seat) {
    if (!seat || seat->signal_stack || !stinti_option_value(STINTI_SIGNALS) || !stinti_is_on()) return;
    seat->signal_stack = stinti_os_map(STINTI_SIGNAL_STACK_SIZE);
    if (seat->signal_stack)
        stinti_os_offer_signal_stack(seat->signal_stack, STINTI_SIGNAL_STACK_SIZE);
    else
        stinti_warn_of("a stack overflow will not be reported", NULL, "", ENOMEM);
}

STINTI_LOCAL void stinti_remove_signal_stack(stinti_seat *seat) {
    if (seat->signal_stack && stinti_os_withdraw_signal_stack(seat->signal_stack))
        stinti_os_unmap(seat->signal_stack, STINTI_SIGNAL_STACK_SIZE);
}

/* Not before the first region: by then most programs have set the handlers that ours must precede. */
STINTI_NEVER_INLINE void stinti_watch_signals(void) {
    if (!stinti_option_value(STINTI_SIGNALS) || !stinti_is_on() ||
        !stinti_lock_take(&stinti_signals.lock, STINTI_PATIENTLY))
        return;
    if (!stinti_signals.stack) stinti_signals.stack = stinti_os_map(STINTI_SIGNAL_STACK_SIZE);
    stinti_os_notice_signals(stinti_report_signal);
    stinti_lock_release(&stinti_signals.lock);
    stinti_provide_signal_stack(stinti_own_seat());
}

#endif
