/* Starts and stops the sampler as the options ask, and adds its findings to a snapshot. */
#ifndef STINTI_STACKS_FEATURE_H
#define STINTI_STACKS_FEATURE_H

#include "collect.h"
#include "signals.h"

static struct {
    int64_t last_interval; /* that the options asked for, but never 0 again */
    bool has_begun, is_forked;
} stinti_stacks_state;

STINTI_LOCAL void stinti_prepare_sampler(void) {
    static const stinti_stack_services services = {stinti_serve_stack_of_caller, stinti_collect_stack,
                                                   stinti_thread_launched,       stinti_signal_under_mask,
                                                   stinti_pause_sampling,        stinti_resume_sampling,
                                                   stinti_signal_seems_blocked,  stinti_give_way,
                                                   stinti_take_signal,           stinti_on_sample_signal};
    stinti_sampled_threads.pid = STINTI_SYSCALL(SYS_getpid, 0);
    stinti_sampled_threads.error =
        pthread_key_create(&stinti_sampled_threads.key, stinti_sampled_thread_exiting);
    if (stinti_sampled_threads.error || !stinti_stack_services_feature) return;
    stinti_begin_resident();
    STINTI_STORE(stinti_stack_sampling.unwinder, stinti_unwinder_create());
    if (stinti_stack_sampling.unwinder)
        STINTI_STORE(stinti_stack_services_feature->shared, (void *)(uintptr_t)&services);
    else
        stinti_sampled_threads.error = ENOMEM;
}

STINTI_LOCAL void stinti_follow_stacks_option(void *unused STINTI_UNUSED) {
    const stinti_services *runtime = stinti_runtime();
    bool is_on = runtime->option(STINTI_OPTION_ENABLED) != 0;
    int64_t interval = is_on ? runtime->option(STINTI_OPTION_STACKS) : 0;
    if (is_on && !STINTI_TEST_AND_SET(stinti_stacks_state.has_begun)) stinti_prepare_sampler();
    if (interval) STINTI_POKE(stinti_stacks_state.last_interval, interval);
    if (!STINTI_LOAD(stinti_stack_sampling.unwinder) ||
        STINTI_EXCHANGE(stinti_sample_signals.interval, interval) == interval)
        return;
    if (!interval) {
        stinti_set_sampling_interval(0);
        return;
    }
    stinti_take_signal(STINTI_SAMPLE_SIGNAL);
    stinti_sampled_thread_started();
    if (!stinti_sampled.seems_blocked)
        stinti_signal_under_mask(STINTI_SIG_SETMASK, stinti_change_real_mask(STINTI_SIG_BLOCK, 0));
    if (STINTI_LOAD(stinti_sampled_threads.interval)) stinti_search_threads_if_due();
}

STINTI_LOCAL void stinti_stacks_options_changed(stinti_option option STINTI_UNUSED) {
    int saved = errno;
    stinti_os_call_on_own_stack(stinti_follow_stacks_option, NULL);
    errno = saved;
}

STINTI_LOCAL void stinti_stacks_thread_entered(stinti_thread *thread STINTI_UNUSED) {
    stinti_sampled_thread_started();
}

STINTI_LOCAL void stinti_stacks_after_fork(stinti_thread *thread STINTI_UNUSED) {
    stinti_stacks_state.is_forked = true;
    stinti_stack_sampling.has_samples = false;
    stinti_stack_sampling.overhead = 0;
    stinti_stack_table_after_fork();
    memset(&stinti_sampled.faulting, 0, sizeof stinti_sampled.faulting);
    if (stinti_resident.is_known) stinti_begin_resident();
    stinti_frame_names_after_fork();
    stinti_sampled_threads_after_fork();
    stinti_worker_after_fork();
    stinti_sampled_thread_started();
}

/* A forked child that does next to nothing says nothing. */
STINTI_LOCAL bool stinti_has_stacks_to_report(void) {
    return STINTI_PEEK(stinti_stack_sampling.has_samples) ||
           (stinti_runtime()->option(STINTI_OPTION_STACKS) && !stinti_stacks_state.is_forked);
}

STINTI_LOCAL void stinti_begin_stacks_snapshot(const stinti_collection *collection STINTI_UNUSED) {
    stinti_stacks_snapshot++;
}

/* NULL if too little is missing to need a reason. */
STINTI_LOCAL const char *stinti_why_not_sampled(int64_t missing, int64_t whole, int64_t interval) {
    stinti_sigaction action;
    int error = STINTI_PEEK(stinti_sampled_threads.error);
    bool is_known = !stinti_next_sigaction(STINTI_SAMPLE_SIGNAL, NULL, &action);
    if (missing < whole / 10 || missing < 5 * interval) return NULL;
    if (STINTI_PEEK(stinti_sample_signals.has_given_way) ||
        (is_known && stinti_is_foreign_handler(stinti_handler_of(&action))))
        return "the program has its own handler for SIGURG or SIGWINCH, which take samples.";
    if (error == EAGAIN) return "a thread got no timer: raise ulimit -i, the limit on pending signals.";
    if (error) return "the system refused a timer on a thread's CPU clock.";
    if (is_known && !stinti_is_handler(stinti_handler_of(&action)))
        return "the program removed the handler for SIGURG, the signal that takes samples.";
    return "a thread is missed while it blocks SIGURG or the option stacks is off, if it ends within an "
           "interval, "
           "or if it was started past stint's pthread_create while all others slept.";
}

STINTI_LOCAL void stinti_collect_stacks(const stinti_collection *collection) {
    stinti_profile *profile = collection->profile;
    int64_t interval = STINTI_PEEK(stinti_stacks_state.last_interval);
    if (STINTI_PEEK(stinti_stack_table.has_overflowed)) {
        char bytes[120];
        stinti_buffer note = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
        stinti_put_phrase(&note,
                          "The stacks reached their limit of $n frames: new ones were cut to one function.",
                          STINTI_MOST_STACK_NODES, 0);
        stinti_profile_add_text(profile, &profile->run.notes, stinti_buffer_text(&note));
    }
    if (!interval || (!STINTI_PEEK(stinti_sample_signals.interval) && !stinti_has_stacks_to_report() &&
                      !STINTI_PEEK(stinti_sampled_threads.error)))
        return;
    stinti_stacks *stacks = stinti_add_stacks(profile);
    if (!stacks) return;
    if (STINTI_LOAD(stinti_stack_sampling.unwinder)) stinti_name_stacks();
    profile->run.overhead =
        stinti_add_figures(profile->run.overhead, STINTI_LOAD(stinti_stack_sampling.overhead));
    stacks->has_cpu = true;
    stacks->has_resident = stinti_resident.is_known;
    stacks->interval = interval;
    stacks->cpu_remark = stinti_why_not_sampled(
        stinti_collect_samples(collection, stacks),
        stinti_add_figures(profile->run.total.user, profile->run.total.system), interval);
}

STINTI_LOCAL void stinti_set_stacks_hooks(stinti_hooks *hooks) {
    stinti_find_next_functions();
    hooks->options_changed = stinti_stacks_options_changed;
    hooks->node_made = stinti_note_opening;
    hooks->thread_entered = stinti_stacks_thread_entered;
    hooks->after_fork = stinti_stacks_after_fork;
    hooks->has_findings = stinti_has_stacks_to_report;
    hooks->before_collect = stinti_begin_stacks_snapshot;
    hooks->collect = stinti_collect_stacks;
}

#endif
