/* Copies the table's stacks into a snapshot. Only those that have a value are copied. */
#ifndef STINTI_STACKS_COLLECT_H
#define STINTI_STACKS_COLLECT_H

#include "names.h"
#include "resident.h"

static uint32_t stinti_stacks_snapshot; /* its number, from 1 */

STINTI_LOCAL uint32_t stinti_collect_frame(stinti_profile *profile, stinti_stacks *stacks,
                                           const stinti_stack *node) {
    const stinti_code_module *code = stinti_module_of_stack(node);
    if (!code) return stinti_add_stacks_mark(profile, stacks, (stinti_frame_kind)node->key);
    if (!node->function) stinti_name_stacks();
    if (!node->function) {
        profile->arena.exhausted = true;
        return STINTI_NO_INDEX;
    }
    char digits[2 * STINTI_LONGEST_BUILD_ID + 1];
    stinti_buffer id = stinti_buffer_on(digits, sizeof digits, NULL, NULL);
    for (size_t i = 0; i < code->build_id_size; i++)
        stinti_put_hex(&id, "", (unsigned char)code->build_id[i], 2);
    stinti_stacks_module module = {code->path, id.size ? stinti_buffer_text(&id) : NULL};
    stinti_stacks_frame frame = {node->function->symbol,
                                 stinti_add_stacks_module(profile, stacks, module),
                                 node->key,
                                 node->function->start,
                                 STINTI_FRAME_FUNCTION,
                                 node->function->name};
    return stinti_add_stacks_frame(profile, stacks, frame);
}

/* The index of the stack's node in the section, which is added if it is not there yet. */
STINTI_LOCAL uint32_t stinti_collect_stack(const stinti_collection *collection, stinti_stacks *stacks,
                                           const stinti_stack *stack) {
    stinti_stack *node = (stinti_stack *)(uintptr_t)stack;
    stinti_profile *profile = collection->profile;
    if (node->snapshot == stinti_stacks_snapshot) return node->row;
    if (node->parent) {
        uint32_t parent = stinti_collect_stack(collection, stacks, node->parent);
        node->row =
            stinti_add_stacks_child(profile, stacks, parent, stinti_collect_frame(profile, stacks, node));
    } else {
        node->row = stinti_add_stacks_root(
            profile, stacks, stinti_runtime()->row_of(collection->rows, (stint_place)node->owner));
    }
    node->snapshot = stinti_stacks_snapshot;
    return node->row;
}

/* Adds the samples, and a row for the rest of the process's CPU time and growth. Gives that time. */
STINTI_LOCAL int64_t stinti_collect_samples(const stinti_collection *collection, stinti_stacks *stacks) {
    stinti_profile *profile = collection->profile;
    int64_t rest[STINTI_STACK_VALUES] = {0}, credited = 0;
    rest[STINTI_STACK_CPU] =
        stinti_max(stinti_add_figures(profile->run.total.user, profile->run.total.system), 0);
    for (stinti_stack *node = STINTI_LOAD(stinti_stack_table.newest); node != stinti_stack_table.inherited;
         node = node->older) {
        int64_t values[STINTI_STACK_VALUES] = {0};
        if (!(values[STINTI_STACK_SAMPLES] = STINTI_LOAD(node->samples))) continue;
        values[STINTI_STACK_CPU] = STINTI_LOAD(node->cpu);
        values[STINTI_STACK_RESIDENT] = STINTI_LOAD(node->resident);
        credited += values[STINTI_STACK_RESIDENT];
        rest[STINTI_STACK_CPU] -= values[STINTI_STACK_CPU];
        stinti_add_stack_values(stacks, stinti_collect_stack(collection, stacks, node), values);
    }
    rest[STINTI_STACK_CPU] = stinti_max(rest[STINTI_STACK_CPU], 0);
    rest[STINTI_STACK_RESIDENT] = stinti_unattributed_growth(&profile->memory, credited);
    if (!rest[STINTI_STACK_CPU] && !rest[STINTI_STACK_RESIDENT]) return 0;
    uint32_t top = stinti_add_stacks_root(profile, stacks, STINTI_NO_REGION);
    uint32_t mark = stinti_add_stacks_mark(profile, stacks, STINTI_FRAME_NOT_SAMPLED);
    stinti_add_stack_values(stacks, stinti_add_stacks_child(profile, stacks, top, mark), rest);
    return rest[STINTI_STACK_CPU];
}

#endif
