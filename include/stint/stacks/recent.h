/* Stacks that were taken lately, for a caller that asks millions of times, as heap_sample=all does.
 *
 * From the same stack pointer, the same return addresses in the same places are the same stack. To compare
 * them is several times quicker than to unwind, and each one that matches shows that the next can be read. */
#ifndef STINTI_STACKS_RECENT_H
#define STINTI_STACKS_RECENT_H

#include "table.h"

enum {
    STINTI_RECENT_SETS = 128,
    STINTI_RECENT_WAYS = 8,
    STINTI_RECENT_DEPTH = 96,
    STINTI_RECENT_PLUGINS = 4,
    STINTI_REQUESTS_UNTIL_RECENT = 20000 /* a program that asks less often is spared the memory */
};

typedef struct {
    stinti_stack *stack;
    stint_place place;
    uint32_t generation; /* the table's */
    uint32_t count, plugin_count;
    const stinti_code_module *plugins[STINTI_RECENT_PLUGINS];
    uintptr_t plugin_frames[STINTI_RECENT_PLUGINS];
    uint32_t offsets[STINTI_RECENT_DEPTH];
    uintptr_t return_addresses[STINTI_RECENT_DEPTH];
} stinti_recent_stack;

typedef struct {
    uintptr_t starts[STINTI_RECENT_WAYS]; /* stack pointers */
    uint32_t next;
    stinti_recent_stack ways[STINTI_RECENT_WAYS];
} stinti_recent_set;

typedef struct {
    stinti_recent_set *sets;
    uint32_t requests;
} stinti_recent_stacks;

/* NULL while there are none, and where a call does not leave its return address at the top of the frame. */
STINTI_INLINE stinti_recent_set *stinti_recent_set_for(stinti_recent_stacks *recent, uintptr_t start,
                                                       const void *caller) {
    if (STINTI_CALL_PUSHES != 0 && !recent->sets && ++recent->requests == STINTI_REQUESTS_UNTIL_RECENT)
        recent->sets =
            (stinti_recent_set *)stinti_map_for_table(STINTI_RECENT_SETS * sizeof(stinti_recent_set));
    return recent->sets
               ? &recent->sets[(stinti_hash_word(stinti_hash_word(start, 0), (uintptr_t)caller) >> 32) %
                               STINTI_RECENT_SETS]
               : NULL;
}

__attribute__((no_sanitize("address"))) STINTI_HOT stinti_stack *
stinti_recall_stack(const stinti_recent_set *set, uintptr_t start, stint_place place) {
    for (size_t way = 0; way < STINTI_RECENT_WAYS; way++) {
        const stinti_recent_stack *known = &set->ways[way];
        if (set->starts[way] != start || known->place != place ||
            known->generation != stinti_the_weights->generation)
            continue;
        uint32_t same = 0, loaded = 0;
        while (same < known->count &&
               *(const uintptr_t *)(start + known->offsets[same]) == known->return_addresses[same])
            same++;
        if (same < known->count) continue;
        while (loaded < known->plugin_count &&
               stinti_is_running_module(known->plugins[loaded], known->plugin_frames[loaded]))
            loaded++;
        if (loaded == known->plugin_count) return known->stack;
    }
    return NULL;
}

/* Passes over a stack with a frame that was guessed or interrupted, or that lies on another stack. */
__attribute__((no_sanitize("address"))) STINTI_LOCAL void
stinti_remember_stack(stinti_recent_set *set, uintptr_t start, stint_place place, stinti_stack *stack,
                      const stinti_stack_frame *frames, stinti_backtrace trace) {
    if (!stack || trace.has_guess || trace.end != STINTI_STACK_COMPLETE || trace.count > STINTI_RECENT_DEPTH)
        return;
    size_t way = set->next++ % STINTI_RECENT_WAYS;
    stinti_recent_stack *known = &set->ways[way];
    set->starts[way] = 0;
    known->count = known->plugin_count = 0;
    for (size_t i = 1; i < trace.count; i++) {
        const stinti_code_module *module = frames[i].module;
        uintptr_t slot = frames[i].sp - sizeof slot;
        if (!module || slot - start > UINT32_MAX || frames[i].sp - frames[i - 1].sp > STINTI_MIB ||
            *(const uintptr_t *)slot != frames[i].pc + 1)
            return;
        known->offsets[known->count] = (uint32_t)(slot - start);
        known->return_addresses[known->count++] = frames[i].pc + 1;
        if (module->is_permanent ||
            (known->plugin_count && known->plugins[known->plugin_count - 1] == module))
            continue;
        if (known->plugin_count == STINTI_RECENT_PLUGINS || !stinti_is_running_module(module, frames[i].pc))
            return;
        known->plugin_frames[known->plugin_count] = frames[i].pc;
        known->plugins[known->plugin_count++] = module;
    }
    known->stack = stack;
    known->place = place;
    known->generation = stinti_the_weights->generation;
    set->starts[way] = start;
}

#endif
