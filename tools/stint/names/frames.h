/* The frames of a profile, module by module. */
#ifndef STINT_NAMES_FRAMES_H
#define STINT_NAMES_FRAMES_H

#include <stint/profile/stacks.h>

typedef STINTI_LIST(uint32_t) frame_list;
typedef bool frame_test(const stinti_stacks *stacks, const stinti_stacks_frame *frame);

/* For each module, its frames that pass. NULL without memory. */
static inline frame_list *group_frames(stinti_arena *arena, const stinti_stacks *stacks, frame_test *passes) {
    frame_list *lists = STINTI_NEW(arena, frame_list, stacks->modules.count);
    for (uint32_t i = 0; lists && i < stacks->frames.count; i++) {
        const stinti_stacks_frame *frame = &stacks->frames.items[i];
        if (frame->module == STINTI_NO_INDEX || !passes(stacks, frame)) continue;
        uint32_t *added = STINTI_APPEND(arena, lists[frame->module]);
        if (added) *added = i;
    }
    return lists;
}

#endif
