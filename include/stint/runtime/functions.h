/* What the runtime does for <stint/calls.h>. */
#ifndef STINTI_RUNTIME_FUNCTIONS_H
#define STINTI_RUNTIME_FUNCTIONS_H

#include "chosen.h"
#include "threads.h"

STINTI_LOCAL bool stinti_serve_call_rules(stinti_call_rules *rules) {
    stinti_bundle *bundle = stinti_chosen_bundle();
    rules->generation = &stinti_options.generation;
    if (!bundle) return false;
    rules->bundle = bundle;
    rules->wall_slot = bundle->plan->slots[STINTI_WALL_ENTRY];
    rules->is_timer = bundle->plan->is_timer;
    rules->throttles = stinti_option_value(STINTI_THROTTLE);
    return true;
}

STINTI_LOCAL bool stinti_is_own_work(bool is_called_by_program) {
    stinti_seat *seat = stinti_own_seat();
    /* Then a signal handler has jumped out of a component. */
    if (seat && is_called_by_program) seat->sources.edge = 0;
    /* The built-in components call nothing of the program's, so a call among them is a signal handler's. */
    return seat ? seat->sources.edge && !stinti_is_built_in(STINTI_LOAD(stinti_registry.count) - 1)
                : stinti_is_background;
}

STINTI_LOCAL void *stinti_allocate_for(stinti_thread *thread, size_t size) {
    return stinti_allocate(&stinti_seat_of(thread)->nodes.arena, size);
}

STINTI_LOCAL void stinti_abandon(stinti_thread *thread, const stinti_node *node) {
    stinti_unwind(stinti_seat_of(thread), node->parent);
}

#endif
