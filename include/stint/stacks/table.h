/* Finds an unwound stack in the table of weights, or adds it. */
#ifndef STINTI_STACKS_TABLE_H
#define STINTI_STACKS_TABLE_H

#include "../unwind/unwind.h"
#include "service.h"

enum {
    STINTI_DEEPEST_SAMPLE = 256,
    STINTI_SPARE_STACK_NODES = 50000, /* past the limit, for stacks that are cut to one frame */
    STINTI_OPENING_FUNCTIONS = 12
};

/* The stack on which a region was first opened: the data of its root. */
typedef struct {
    size_t count;
    size_t depth;                                  /* of the whole stack; 0 if it was cut */
    uintptr_t functions[STINTI_OPENING_FUNCTIONS]; /* the innermost first, which are stint's own */
} stinti_region_opening;

STINTI_LOCAL const stinti_stack *stinti_entry_of_module(const stinti_code_module *module) {
    const stinti_stack *entry = stinti_seek_entry(NULL, module, STINTI_LOGGED_MODULE, NULL);
    if (entry) return entry;
    stinti_logged_module logged = {module->build_id_size, {0}};
    const stinti_log_content content = {STINTI_LOGGED_MODULE, &logged, sizeof logged, module->path};
    memcpy(logged.build_id, module->build_id, module->build_id_size);
    entry = stinti_add_logged(NULL, module, STINTI_LOGGED_MODULE, &content);
    STINTI_ADD(stinti_log_totals()->modules, 1);
    return entry;
}

STINTI_NEVER_INLINE stinti_stack *stinti_add_frame(stinti_stack *parent, const stinti_code_module *module,
                                                   uintptr_t address, uint32_t limit) {
    if (STINTI_PEEK(stinti_the_weights->own->frames) >= limit) {
        STINTI_POKE(stinti_log_totals()->has_reached_limit, true);
        return NULL;
    }
    const stinti_stack *file = module ? stinti_entry_of_module(module) : NULL;
    const stinti_logged_frame frame = {parent->id, file ? file->id : 0, address};
    const stinti_log_content content = {STINTI_LOGGED_FRAME, &frame, sizeof frame, NULL};
    STINTI_ADD(stinti_the_weights->own->frames, 1);
    return module && !file ? NULL : stinti_add_logged(parent, module, address, &content);
}

/* A mark has no module, and its kind for an address. NULL if the table has `limit` frames, or no memory. */
STINTI_INLINE stinti_stack *stinti_stack_node(stinti_stack *parent, const stinti_code_module *module,
                                              uintptr_t address, uint32_t limit) {
    stinti_stack *node = stinti_seek_entry(parent, module, address, NULL);
    return node ? node : stinti_add_frame(parent, module, address, limit);
}

STINTI_INLINE stinti_stack *stinti_stack_with(stinti_stack *parent, const stinti_stack_frame *frame,
                                              uint32_t limit) {
    if (frame->module) return stinti_stack_node(parent, frame->module, stinti_frame_address(frame), limit);
    /* Only the command can name generated code. */
    if (frame->pc >= STINTI_LOWEST_GENERATED && !((uint64_t)frame->pc >> STINTI_GENERATED_BITS) &&
        stinti_is_recorded()) {
        stinti_logged_totals *totals = stinti_log_totals();
        uint64_t epoch = STINTI_PEEK(totals->code_epoch) % STINTI_CODE_EPOCHS;
        STINTI_POKE(totals->has_generated, true);
        return stinti_stack_node(parent, NULL, (uintptr_t)(epoch << STINTI_GENERATED_BITS | frame->pc),
                                 limit);
    }
    uintptr_t mark = stinti_frame_is_gap(frame) ? STINTI_FRAME_CUT : STINTI_FRAME_GENERATED;
    if (parent->parent && !parent->owner && parent->key == mark) return parent;
    return stinti_stack_node(parent, NULL, mark, limit);
}

STINTI_INLINE uintptr_t stinti_loaded_function(const stinti_stack_frame *frame) {
    return stinti_frame_function(frame) + (frame->module ? frame->module->bias : 0);
}

STINTI_LOCAL void stinti_keep_opening(stinti_stack *root, const stinti_stack_frame *frames,
                                      stinti_backtrace trace) {
    stinti_region_opening *opening = STINTI_NEW(&stinti_the_weights->own->arena, stinti_region_opening, 1);
    if (!opening) return;
    opening->depth = trace.end == STINTI_STACK_COMPLETE ? trace.count : 0;
    for (; opening->count < trace.count && opening->count < STINTI_OPENING_FUNCTIONS; opening->count++)
        opening->functions[opening->count] = stinti_loaded_function(&frames[opening->count]);
    STINTI_STORE(root->data, (void *)opening);
}

/* How many frames lie within the region; 0 if that cannot be told. The outermost of them is the innermost
 * function of the opening that has not returned. Of its recursive calls, that is the one which is as deep as
 * it was then, or else the first. */
STINTI_HOT size_t stinti_frames_in_region(const stinti_region_opening *opening,
                                          const stinti_stack_frame *frames, stinti_backtrace trace) {
    bool is_complete = trace.end == STINTI_STACK_COMPLETE;
    for (size_t level = 0; opening && level < opening->count; level++) {
        size_t within = 0, calls = 0;
        for (size_t i = 0; i < trace.count; i++) {
            if (stinti_loaded_function(&frames[i]) != opening->functions[level]) continue;
            if (is_complete && trace.count - i + level == opening->depth) return i + 1;
            within = i + 1;
            calls++;
        }
        if (calls) return is_complete || calls == 1 ? within : 0;
    }
    return 0;
}

/* `frames` has the innermost first. NULL without memory. */
STINTI_HOT stinti_stack *stinti_intern_stack(stint_place place, const stinti_stack_frame *frames,
                                             stinti_backtrace trace) {
    stinti_stack *root = stinti_stack_root(place), *node = root;
    if (!root) return NULL;
    size_t count =
        stinti_frames_in_region((const stinti_region_opening *)STINTI_LOAD(root->data), frames, trace);
    if (!count && trace.end != STINTI_STACK_COMPLETE)
        node = stinti_stack_node(root, NULL, STINTI_FRAME_CUT, UINT32_MAX);
    for (size_t i = count ? count : trace.count; node && i--;)
        node = stinti_stack_with(node, &frames[i], STINTI_MOST_STACK_NODES);
    if (node) return node;
    /* The innermost frame alone keeps the functions' own shares right. */
    stinti_stack *cut = stinti_stack_node(root, NULL, STINTI_FRAME_CUT, UINT32_MAX);
    if (cut && trace.count)
        node = stinti_stack_with(cut, frames, (uint32_t)STINTI_MOST_STACK_NODES + STINTI_SPARE_STACK_NODES);
    return node ? node : cut;
}

#endif
