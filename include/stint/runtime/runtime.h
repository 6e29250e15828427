/* The runtime's table of services, and how each module finds the one that the process uses. */
#ifndef STINTI_RUNTIME_RUNTIME_H
#define STINTI_RUNTIME_RUNTIME_H

#include "begun.h"
#include "functions.h"
#include "guests.h"
#include "lifecycle.h"

/* clang-format off */
static const stinti_services stinti_own_services = {
    stinti_admit_module, stinti_add_file, stinti_remove_file, stinti_announce, stinti_attach,

    stinti_open, stinti_close, stinti_spill, stinti_start, stinti_stop, stinti_sample, stinti_begin, stinti_end,
    stinti_sample_all, stinti_sample_if_due, stinti_here, stinti_chosen_bundle,

    stinti_serve_call_rules, stinti_are_filtered_out, stinti_is_own_work, stinti_allocate_for, stinti_abandon,

    stinti_serve_ticks, stinti_tick_length, stinti_serve_usage, stinti_serve_memory, stinti_serve_io,
    stinti_serve_event, stinti_serve_heap, stinti_watch_resident, stinti_watch_heap, stinti_count_heap,
    stinti_serve_sources,

    stinti_set, stinti_warn, stinti_mark, stinti_write, stinti_snapshot, stinti_write_profile, stinti_waive_report,

    &stinti_guest_state, stinti_wake, stinti_newest_node, stinti_sum_in_node};
/* clang-format on */

typedef struct {
    const stinti_services *services;
    bool is_loud;
    uint32_t first_version; /* the program's own, if it has stint */
} stinti_survey;

STINTI_LOCAL void stinti_survey_module(void *anchor, uint32_t version, uint32_t is_loud, void *context) {
    stinti_survey *survey = (stinti_survey *)context;
    const stinti_services *services = STINTI_LOAD(((stinti_module *)anchor)->services);
    if (!survey->first_version) survey->first_version = version;
    if (services && version == STINTI_ABI_VERSION) survey->services = services;
    survey->is_loud = survey->is_loud || is_loud;
}

/* Every file with the runtime defines this, and the linker keeps one: that file's runtime is the module's. */
__attribute__((weak, noinline, no_instrument_function)) const stinti_services *
stinti_link(stinti_module *module) {
    static stinti_lock lock;
    stinti_survey survey = {STINTI_LOAD(stinti_this_module.services), false, 0};
    int saved = errno;
    stinti_os_each_anchor(stinti_survey_module, &survey);
    if (!survey.services) {
        bool is_locked = stinti_lock_take(&lock, STINTI_PATIENTLY), is_first = !stinti_this_module.services;
        if (is_first) {
            stinti_start_runtime();
            stinti_identity.is_second_version =
                survey.first_version && survey.first_version != STINTI_ABI_VERSION;
            STINTI_STORE(stinti_this_module.thread_slot, &stinti_thread_slot);
            STINTI_STORE(stinti_this_module.services, &stinti_own_services);
            stinti_os_on_io = stinti_count_own_io;
        }
        if (is_locked) stinti_lock_release(&lock);
        /* These two can call malloc, which can call stint. */
        stinti_set_heap_aside(1);
        if (is_first) pthread_atfork(NULL, NULL, stinti_after_fork);
        if (is_first) stinti_os_pin_anchor(&stinti_this_module, STINTI_ABI_VERSION);
        stinti_set_heap_aside(-1);
        survey.services = &stinti_own_services;
    }
    survey.services->admit(module, survey.is_loud);
    STINTI_STORE(module->services, survey.services);
    errno = saved;
    return survey.services;
}

#endif
