/* --lines: makes the stacks anew, with a frame for each line and inlined function. */
#include "../lines/lines.h"

#include "../common/message.h"
#include "../common/pages.h"
#include "../common/paths.h"
#include "stacks.h"

#include <stint/format/stacks.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static stinti_bytes decode_build_id(stinti_arena *arena, const char *digits) {
    size_t size = digits ? strlen(digits) / 2 : 0;
    char *bytes = STINTI_NEW(arena, char, size);
    for (size_t i = 0; bytes && i < size; i++)
        bytes[i] = (char)strtol((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return stinti_bytes_at(bytes, bytes ? size : 0);
}

typedef STINTI_LIST(uint32_t) frame_list;

/* One list for each module. */
static frame_list *group_frames(stinti_arena *arena, const stinti_stacks *stacks) {
    frame_list *lists = STINTI_NEW(arena, frame_list, stacks->modules.count);
    for (uint32_t i = 0; lists && i < stacks->frames.count; i++) {
        uint32_t module = stacks->frames.items[i].module;
        uint32_t *added = module == STINTI_NO_INDEX ? NULL : STINTI_APPEND(arena, lists[module]);
        if (added) *added = i;
    }
    return lists;
}

/* Fills `sources`, which has a place for each frame, for those of one module. */
static lines_result look_up(stinti_arena *arena, const stinti_stacks *stacks, uint32_t module,
                            frame_list frames, source_frames *sources) {
    size_t count = frames.count;
    uint64_t *addresses = STINTI_NEW(arena, uint64_t, count);
    source_frames *found = STINTI_NEW(arena, source_frames, count);
    if (!count || !addresses || !found) return LINES_NO_DEBUG_INFORMATION;
    for (size_t i = 0; i < count; i++) addresses[i] = stacks->frames.items[frames.items[i]].address;
    const stinti_stacks_module *file = &stacks->modules.items[module];
    lines_result result =
        find_lines(arena, file->path, decode_build_id(arena, file->build_id), addresses, count, found);
    for (size_t i = 0; i < count; i++) sources[frames.items[i]] = found[i];
    return result;
}

/* It has no module, so that it is not looked up again if the profile is saved and read. */
static uint32_t add_line(stinti_profile *profile, stinti_stacks *stacks, const char *function,
                         const source_frame *source, bool is_inlined) {
    char *label;
    char line[16] = "";
    if (source->line) snprintf(line, sizeof line, ":%" PRIu32, source->line);
    if (asprintf(&label, "%s%s%s%s%s", function, is_inlined ? " [inlined]" : "", source->file ? " at " : "",
                 source->file ? base_name(source->file) : "", source->file ? line : "") < 0) {
        profile->arena.exhausted = true;
        return STINTI_NO_INDEX;
    }
    uint32_t frame = stinti_add_stacks_frame(
        profile, stacks, (stinti_stacks_frame){.symbol = label, .module = STINTI_NO_INDEX});
    free(label);
    return frame;
}

static void remake_nodes(stinti_profile *profile, stinti_stacks *stacks, const source_frames *sources,
                         uint32_t *new_of) {
    const stinti_stacks_node *nodes = stacks->nodes.items;
    size_t count = stacks->nodes.count;
    memset(&stacks->nodes, 0, sizeof stacks->nodes);
    memset(&stacks->node_index, 0, sizeof stacks->node_index);
    for (size_t i = 0; i < count; i++) {
        const stinti_stacks_node *node = &nodes[i];
        if (node->parent == STINTI_NO_INDEX) {
            new_of[i] = stinti_add_stacks_root(profile, stacks, node->region);
        } else if (!sources[node->frame].count) {
            new_of[i] = stinti_add_stacks_child(profile, stacks, new_of[node->parent], node->frame);
        } else {
            const source_frames *source = &sources[node->frame];
            new_of[i] = new_of[node->parent];
            for (size_t k = source->count; k-- > 0;) {
                bool is_inlined = k + 1 < source->count;
                const char *function = source->items[k].function;
                /* The symbol has the whole name where debug information may have only its last part. */
                if (!function || !is_inlined)
                    function = stinti_name_of_frame(&stacks->frames.items[node->frame]);
                new_of[i] = stinti_add_stacks_child(
                    profile, stacks, new_of[i],
                    add_line(profile, stacks, function, &source->items[k], is_inlined));
            }
        }
        stinti_add_stack_values(stacks, new_of[i], node->values);
    }
}

bool add_lines(stinti_profile *profile) {
    stinti_stacks *stacks = stinti_find_stacks(profile);
    if (!stacks) {
        complain("--lines needs stacks: include <stint/stacks.h> in the program, or use 'stint record'");
        return false;
    }
    stinti_arena scratch = stinti_arena_on(&system_pages);
    source_frames *sources = STINTI_NEW(&scratch, source_frames, stacks->frames.count);
    uint32_t *new_of = STINTI_NEW(&scratch, uint32_t, stacks->nodes.count);
    const frame_list *frames = group_frames(&scratch, stacks);
    bool is_whole = true, has_any = false;
    lines_result result = LINES_FOUND;
    for (uint32_t i = 0; sources && frames && i < stacks->modules.count && result != LINES_NO_ADDR2LINE;
         i++) {
        result = look_up(&scratch, stacks, i, frames[i], sources);
        has_any |= result == LINES_FOUND;
        is_whole &= result == LINES_FOUND || result == LINES_NO_DEBUG_INFORMATION;
    }
    if (sources && new_of) remake_nodes(profile, stacks, sources, new_of);
    if (is_whole && !has_any) complain("no lines: no module has debug information; compile with -g");
    profile->arena.exhausted |= scratch.exhausted;
    stinti_arena_release(&scratch);
    return is_whole;
}
