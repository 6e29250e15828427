#include "frames.h"

#include "../common/message.h"
#include "../common/pages.h"
#include "../names/stripped.h"

#include <stint/format/stacks.h>

void remake_nodes(stinti_profile *profile, stinti_stacks *stacks, node_placer *place, void *context) {
    stinti_arena scratch = stinti_arena_on(&system_pages);
    const stinti_stacks_node *nodes = stacks->nodes.items;
    size_t count = stacks->nodes.count;
    uint32_t *new_of = STINTI_NEW(&scratch, uint32_t, count);
    if (!new_of) {
        profile->arena.exhausted = true;
        return;
    }
    memset(&stacks->nodes, 0, sizeof stacks->nodes);
    memset(&stacks->node_index, 0, sizeof stacks->node_index);
    for (uint32_t i = 0; i < count; i++) {
        new_of[i] = nodes[i].parent == STINTI_NO_INDEX
                        ? stinti_add_stacks_root(profile, stacks, nodes[i].region)
                        : place(context, nodes, i, new_of);
        stinti_add_stack_values(stacks, new_of[i], nodes[i].values);
    }
    stinti_remake_slices(profile, &stacks->slices, new_of, stacks->slices.period);
    stinti_arena_release(&scratch);
}

static uint32_t place_alone(void *context, const stinti_stacks_node *old, uint32_t index,
                            const uint32_t *new_of STINTI_UNUSED) {
    stinti_profile *profile = context;
    stinti_stacks *stacks = stinti_find_stacks(profile);
    return stinti_add_stacks_child(profile, stacks, stinti_add_stacks_root(profile, stacks, STINTI_NO_REGION),
                                   old[index].frame);
}

bool settle_frames(stinti_profile *profile, frame_options options) {
    stinti_stacks *stacks = stinti_find_stacks(profile);
    name_stripped_frames(profile);
    bool needs_sources = options.wants_lines || options.wants_own;
    if (!stacks) {
        if (!needs_sources) return true;
        complain("--%s needs stacks: include <stint/stacks.h> in the program, or use 'stint record'",
                 options.wants_lines ? "lines" : "own");
        return false;
    }
    bool is_whole = !needs_sources || add_sources(profile, stacks, options.wants_lines);
    qualify_namesakes(profile);
    if (options.wants_own) keep_own_frames(profile, stacks);
    if (options.wants_flat) remake_nodes(profile, stacks, place_alone, profile);
    return is_whole || !options.wants_lines;
}
