/* From the first file that joins to the last that leaves, and the options that change in between. */
#ifndef STINTI_RUNTIME_LIFECYCLE_H
#define STINTI_RUNTIME_LIFECYCLE_H

#include "chosen.h"
#include "fork.h"

static struct {
    uint32_t files;
    bool is_awake;  /* until then every file is a library's quiet one */
    bool is_wanted; /* it was not only GPTLinitialize that woke it */
    bool has_reported;
} stinti_lifecycle STINTI_UNUSED;

STINTI_NEVER_INLINE void stinti_apply_options(void) {
    bool is_on = STINTI_LOAD(stinti_lifecycle.is_awake) && stinti_option_value(STINTI_ENABLED);
    bool is_watching = stinti_option_value(STINTI_GROWTH) >= 0 || stinti_option_value(STINTI_TIMELINE);
    uint32_t detours = (is_on ? 0 : STINTI_OFF) | (is_watching ? STINTI_WATCHING : 0) |
                       (STINTI_LOAD(stinti_options.filter_generation) ? STINTI_FILTERING : 0);
    STINTI_POKE(stinti_warnings.is_muted, !is_on);
    if (__atomic_exchange_n(&stinti_seats.detours, detours, __ATOMIC_SEQ_CST) != detours &&
        stinti_lock_take(&stinti_seats.lock, STINTI_PATIENTLY)) {
        STINTI_EACH_SEAT (seat, STINTI_SEATED) stinti_copy_detours(seat);
        stinti_lock_release(&stinti_seats.lock);
    }
    STINTI_ADD(stinti_options.generation, 1);
    /* The background thread runs only while some thread has a seat. */
    if (is_on && (stinti_option_value(STINTI_SAMPLE_INTERVAL) || stinti_option_value(STINTI_CHECKPOINT)))
        stinti_seat_here();
    stinti_start_background();
    if (STINTI_LOAD(stinti_has_background)) stinti_os_wake(&stinti_growth.alerts);
}

STINTI_NEVER_INLINE void stinti_wake(void) {
    if (STINTI_EXCHANGE(stinti_lifecycle.is_awake, true)) return;
    STINTI_POKE(stinti_warnings.is_muted, !stinti_option_value(STINTI_ENABLED));
    for (int option = 0; option < STINTI_OPTIONS; option++)
        stinti_take_from_environment((stinti_option)option);
    if (stinti_option_value(STINTI_ENABLED) || !stinti_options.is_from_environment[STINTI_ENABLED])
        stinti_learn_identity();
    if (!stinti_seats.has_key) stinti_warn_of("cannot measure: pthread_key_create failed", NULL, "", EAGAIN);
    stinti_apply_options();
}

/* Nothing here calls the program or the runtime's services, which are not published yet. */
STINTI_LOCAL void stinti_start_runtime(void) {
    stinti_identity.pid = stinti_os_pid();
    stinti_os_counter_is_readable();
    stinti_reset_phases();
    for (int stream = 1; stream <= 2; stream++)
        stinti_warnings.was_closed[stream] = !stinti_os_identify(stream);
    for (size_t i = 0; i < STINTI_COUNT_OF(stinti_built_in); i++)
        stinti_add_entry(stinti_built_in[i], stinti_built_in[i]->label, stinti_built_in[i]->description);
    stinti_reset_options();
    stinti_take_from_environment(STINTI_ENABLED);
    stinti_forget_departed();
    stinti_seats.detours = STINTI_OFF;
    stinti_seats.has_key = !pthread_key_create(&stinti_seats.key, stinti_leave_seat);
}

STINTI_LOCAL void stinti_wake_to_report(void) {
    STINTI_STORE(stinti_lifecycle.is_wanted, true);
    stinti_wake();
}

STINTI_LOCAL void stinti_admit_module(stinti_module *module, bool is_loud) {
    if (module != &stinti_this_module && !module->membership) module->membership = stinti_new_membership();
    if (is_loud ||
        (stinti_options.is_from_environment[STINTI_ENABLED] && stinti_option_value(STINTI_ENABLED)))
        stinti_wake_to_report();
}

STINTI_LOCAL void stinti_add_file(stinti_module *module, bool is_loud) {
    stinti_admit_module(module, is_loud);
    STINTI_ADD(stinti_lifecycle.files, 1);
    if (module->membership) STINTI_ADD(module->membership->files, 1);
}

STINTI_LOCAL void stinti_remove_file(stinti_module *module) {
    if (module->membership && STINTI_ADD(module->membership->files, (uint32_t)-1) == 1)
        stinti_end_membership(module->membership);
    if (STINTI_ADD(stinti_lifecycle.files, (uint32_t)-1) != 1) return;
    stinti_wait_if_dying();
    stinti_end_checkpoints();
    if (!STINTI_LOAD(stinti_lifecycle.is_wanted) && !stinti_option_list(STINTI_OUTPUT)) return;
    if (!stinti_has_something_to_report() || STINTI_EXCHANGE(stinti_lifecycle.has_reported, true)) return;
    const char *components = STINTI_LOAD(stinti_latest_choice)
                                 ? NULL
                                 : stinti_environment(stinti_option_rules[STINTI_COMPONENTS].variable);
    if (components) stinti_are_components(stinti_trim(components, strlen(components)));
    stinti_report_now(STINTI_AT_EXIT, NULL, 0);
    stinti_wait_if_dying();
}

STINTI_LOCAL int stinti_set(const char *name, const char *text) {
    int index = 0;
    stinti_word word = stinti_trim(name ? name : "", name ? strlen(name) : 0);
    while (index < STINTI_OPTIONS && !stinti_word_is(word, stinti_option_rules[index].name) &&
           !stinti_word_is(word, stinti_option_rules[index].variable))
        index++;
    if (index == STINTI_OPTIONS) {
        stinti_warn("there is no option ", name ? name : "(null)",
                    "; there are enabled, output, view, components, growth, sample, checkpoint, timeline, "
                    "signals, include, exclude, max_depth, max_regions, throttle and clock");
        return -1;
    }
    stinti_option option = (stinti_option)index;
    stinti_word value = stinti_trim(text ? text : "", text ? strlen(text) : 0);
    int64_t number = text ? stinti_read_option(option, value) : STINTI_NONE;
    if (number == STINTI_NONE) stinti_refuse_option(option, text ? text : "(null)");
    if (number == STINTI_NONE || (option == STINTI_COMPONENTS && !stinti_are_components(value))) return -1;
    if (!stinti_options.is_from_environment[option]) {
        if (!stinti_store_option(option, value, number)) return -1;
        if (option == STINTI_ENABLED && number) stinti_wake_to_report();
        stinti_apply_options();
    }
    /* Whoever turned it on, this goes in front of the handlers that the program has set since. */
    if (option == STINTI_SIGNALS && STINTI_LOAD(stinti_phases.has_begun)) stinti_watch_signals();
    return 0;
}

STINTI_LOCAL void stinti_mark(void) {
    if (!stinti_is_on()) return;
    uint64_t steps = STINTI_ADD(stinti_windows.marks, 1) + 1;
    if (steps & ((UINT64_C(1) << STINTI_LOAD(stinti_windows.thinnings)) - 1)) return;
    int64_t began = stinti_os_now();
    stinti_profile profile;
    stinti_profile_init(&profile, &stinti_os_pages);
    stinti_take_snapshot(&profile, STINTI_ENDED_RUNNING, steps);
    stinti_profile_release(&profile);
    STINTI_ADD(stinti_windows.own_time, stinti_os_now() - began);
}

STINTI_LOCAL int stinti_write(const char *destination) {
    return stinti_write_profile(NULL, destination, STINTI_AS_A_LIST);
}

STINTI_LOCAL bool stinti_snapshot(stinti_profile *profile, bool is_last) {
    if (!stinti_is_on()) return false;
    if (!stinti_take_snapshot(profile, is_last ? STINTI_ENDED_EXIT : STINTI_ENDED_RUNNING, 0))
        profile->arena.exhausted = true;
    stinti_describe_omissions(profile);
    return true;
}

STINTI_LOCAL void stinti_waive_report(void) {
    STINTI_STORE(stinti_lifecycle.has_reported, true);
    stinti_end_checkpoints();
}

#endif
