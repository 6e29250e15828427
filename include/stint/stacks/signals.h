/* Takes the timers' signal while the program has no use for it.
 *
 * A thread that blocks SIGURG by name waits for it, as PostgreSQL's do all their life. Its timer moves to
 * SIGWINCH, which is also ignored by default, if the program has no handler for that. */
#ifndef STINTI_STACKS_SIGNALS_H
#define STINTI_STACKS_SIGNALS_H

#include "../interpose/libc.h"
#include "sampler.h"
#include "timers.h"

static struct {
    int64_t interval; /* that the options ask for */
    bool has_spare;   /* a thread has moved to it */
} stinti_sample_signals;

STINTI_LOCAL bool stinti_samples_by(int signal) {
    return STINTI_LOAD(stinti_sample_signals.interval) && stinti_owns_timers() &&
           (signal == STINTI_SAMPLE_SIGNAL || STINTI_LOAD(stinti_sample_signals.has_spare));
}

STINTI_LOCAL void stinti_give_way(int signal) {
    if (!stinti_samples_by(signal)) return;
    stinti_note_trouble(STINTI_SIGNAL_IS_HANDLED);
    stinti_set_sampling_interval(0);
}

STINTI_INLINE bool stinti_is_foreign_handler(uintptr_t handler) {
    return stinti_is_handler(handler) && handler != (uintptr_t)stinti_on_sample_signal;
}

/* Fails if the program handles the signal. Ignoring it is what our handler does too. */
STINTI_LOCAL bool stinti_set_sample_handler(int signal) {
    stinti_sigaction action;
    if (stinti_next_sigaction(signal, NULL, &action) || stinti_is_foreign_handler(stinti_handler_of(&action)))
        return false;
    memset(&action, 0, sizeof action);
    action.handler = stinti_on_sample_signal;
    action.flags = STINTI_SA_SIGINFO | STINTI_SA_ONSTACK | STINTI_SA_RESTART;
    /* With libc's own two, so that a thread is not cancelled in the middle of a sample. */
    action.mask[0] = ~STINTI_NEVER_HELD | stinti_signal_bit(32) | stinti_signal_bit(33);
    return !stinti_next_sigaction(signal, &action, NULL);
}

/* At the start, and after the program has changed this signal's action. */
STINTI_LOCAL void stinti_take_signal(int signal) {
    if (!stinti_samples_by(signal)) return;
    if (stinti_set_sample_handler(STINTI_SAMPLE_SIGNAL) &&
        (!STINTI_LOAD(stinti_sample_signals.has_spare) || stinti_set_sample_handler(STINTI_SPARE_SIGNAL)))
        stinti_set_sampling_interval(STINTI_LOAD(stinti_sample_signals.interval));
    else
        stinti_give_way(signal);
}

STINTI_LOCAL void stinti_move_to_spare_signal(void) {
    stinti_sampled_thread *record = stinti_enrol_thread();
    if (!record || !stinti_owns_timers() || !stinti_set_sample_handler(STINTI_SPARE_SIGNAL)) return;
    int timer = stinti_create_timer(record->pooled.user, STINTI_SPARE_SIGNAL, record);
    if (timer < 0) return;
    STINTI_STORE(stinti_sample_signals.has_spare, true);
    stinti_pause_sampling();
    timer = STINTI_EXCHANGE(record->timer, timer);
    if (timer >= 0) STINTI_SYSCALL(SYS_timer_delete, timer);
    stinti_sampled.has_spare_signal = true;
    stinti_resume_sampling();
}

/* Before the calling thread changes its mask. Gives the signal that its timer has from now on. */
STINTI_LOCAL int stinti_signal_under_mask(int how, uint64_t mask) {
    bool names_it =
        stinti_has_signal(mask, STINTI_SAMPLE_SIGNAL) && !stinti_has_signal(mask, STINTI_SPARE_SIGNAL);
    if (names_it && !stinti_sampled.has_spare_signal && STINTI_LOAD(stinti_sampled_threads.interval) &&
        (how == STINTI_SIG_SETMASK ||
         (how == STINTI_SIG_BLOCK &&
          !stinti_has_signal(stinti_change_real_mask(how, 0), STINTI_SPARE_SIGNAL))))
        stinti_move_to_spare_signal();
    return stinti_own_sample_signal();
}

/* In a thread that pthread_create has just started. */
STINTI_LOCAL void stinti_thread_launched(bool creator_seems_blocked) {
    uint64_t mask = stinti_change_real_mask(STINTI_SIG_BLOCK, 0);
    stinti_sampled_thread_started();
    if (stinti_blocks_all(mask | (creator_seems_blocked ? stinti_signal_bit(STINTI_SAMPLE_SIGNAL) : 0)))
        stinti_open_worker();
    else
        stinti_signal_under_mask(STINTI_SIG_SETMASK, mask);
}

#endif
