/* The stacks of the process, as a tree that only grows. Any thread adds to it without a lock or malloc, in a
 * signal handler too. */
#ifndef STINTI_STACKS_TABLE_H
#define STINTI_STACKS_TABLE_H

#include "../unwind/unwind.h"
#include "service.h"

enum {
    STINTI_DEEPEST_SAMPLE = 256,
    STINTI_MOST_STACK_NODES = 250000,
    STINTI_SPARE_STACK_NODES = 50000, /* past the limit, for stacks that are cut to one frame */
    STINTI_OPENING_FUNCTIONS = 12
};

/* The stack on which a region was first opened. */
typedef struct {
    size_t count;
    size_t depth;                                  /* of the whole stack; 0 if it was cut */
    uintptr_t functions[STINTI_OPENING_FUNCTIONS]; /* the innermost first, which are stint's own */
} stinti_region_opening;

/* A root, a mark or a frame. Its place among its siblings is decided by `owner` and `key`. */
struct stinti_stack {
    const void *owner; /* a root's place, a frame's module, or NULL */
    uintptr_t key;     /* a frame's address in its module's file, or a mark's kind */
    stinti_stack *branches[2], *children;
    stinti_stack *parent, *older;
    int64_t cpu, samples, resident;
    const stinti_region_opening *opening; /* of a root */
    /* For snapshots, which take turns. */
    struct stinti_named_function *function;
    uint32_t row, snapshot;
};

static struct {
    stinti_arena arena;
    stinti_stack *roots, *newest;
    stinti_stack *inherited; /* this and all older ones are the parent process's */
    uint32_t count;          /* of nodes other than roots, whose number the option max_regions limits */
    bool has_overflowed;
} stinti_stack_table = {{&stinti_os_pages, NULL, NULL, false}, NULL, NULL, NULL, 0, false};

STINTI_NEVER_INLINE stinti_stack *stinti_make_stack_node(stinti_stack *parent, const void *owner,
                                                         uintptr_t key, uint32_t limit) {
    if (STINTI_PEEK(stinti_stack_table.count) >= limit) return NULL;
    stinti_stack *node = STINTI_NEW(&stinti_stack_table.arena, stinti_stack, 1);
    if (!node) return NULL;
    node->owner = owner;
    node->key = key;
    node->parent = parent;
    if (parent) STINTI_ADD(stinti_stack_table.count, 1);
    /* Listed before it can be found. If another thread's is found in its place, it stays empty. */
    node->older = STINTI_LOAD(stinti_stack_table.newest);
    while (!STINTI_SWAP_IF(stinti_stack_table.newest, node->older, node)) continue;
    return node;
}

/* Finds or adds a child, or a root if `parent` is NULL. NULL if the table has `limit` nodes, or no memory. */
STINTI_INLINE stinti_stack *stinti_stack_node(stinti_stack *parent, const void *owner, uintptr_t key,
                                              uint32_t limit) {
    stinti_stack **link = parent ? &parent->children : &stinti_stack_table.roots, *fresh = NULL;
    for (uint64_t bits = stinti_hash_word((uintptr_t)owner, key);; bits = bits << 1 | bits >> 63) {
        stinti_stack *node = STINTI_LOAD(*link);
        if (!node && !fresh && !(fresh = stinti_make_stack_node(parent, owner, key, limit))) return NULL;
        if (!node && STINTI_SWAP_IF(*link, node, fresh)) return fresh;
        if (node->key == key && node->owner == owner) return node;
        link = &node->branches[bits >> 63];
    }
}

STINTI_INLINE stinti_stack *stinti_stack_root(stint_place place) {
    return stinti_stack_node(NULL, place, 0, UINT32_MAX);
}

STINTI_INLINE stinti_stack *stinti_stack_with(stinti_stack *parent, const stinti_stack_frame *frame,
                                              uint32_t limit) {
    if (frame->module) return stinti_stack_node(parent, frame->module, stinti_frame_address(frame), limit);
    /* Generated code has no names, and may be at other addresses a moment later. */
    uintptr_t mark = stinti_frame_is_gap(frame) ? STINTI_FRAME_CUT : STINTI_FRAME_GENERATED;
    if (parent->parent && !parent->owner && parent->key == mark) return parent;
    return stinti_stack_node(parent, NULL, mark, limit);
}

STINTI_INLINE uintptr_t stinti_loaded_function(const stinti_stack_frame *frame) {
    return stinti_frame_function(frame) + (frame->module ? frame->module->bias : 0);
}

STINTI_LOCAL void stinti_keep_opening(stinti_stack *root, const stinti_stack_frame *frames,
                                      stinti_backtrace trace) {
    stinti_region_opening *opening = STINTI_NEW(&stinti_stack_table.arena, stinti_region_opening, 1);
    if (!opening) return;
    opening->depth = trace.end == STINTI_STACK_COMPLETE ? trace.count : 0;
    for (; opening->count < trace.count && opening->count < STINTI_OPENING_FUNCTIONS; opening->count++)
        opening->functions[opening->count] = stinti_loaded_function(&frames[opening->count]);
    STINTI_STORE(root->opening, opening);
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
    size_t count = stinti_frames_in_region(STINTI_LOAD(root->opening), frames, trace);
    if (!count && trace.end != STINTI_STACK_COMPLETE)
        node = stinti_stack_node(root, NULL, STINTI_FRAME_CUT, UINT32_MAX);
    for (size_t i = count ? count : trace.count; node && i--;)
        node = stinti_stack_with(node, &frames[i], STINTI_MOST_STACK_NODES);
    if (node) return node;
    /* The innermost frame alone keeps the functions' own shares right. */
    STINTI_POKE(stinti_stack_table.has_overflowed, true);
    stinti_stack *cut = stinti_stack_node(root, NULL, STINTI_FRAME_CUT, UINT32_MAX);
    if (cut && trace.count)
        node = stinti_stack_with(cut, frames, STINTI_MOST_STACK_NODES + STINTI_SPARE_STACK_NODES);
    return node ? node : cut;
}

/* The parent's stacks stay valid, for the heap blocks that have them, but are not found or counted again. */
STINTI_LOCAL void stinti_stack_table_after_fork(void) {
    stinti_stack_table.inherited = stinti_stack_table.newest;
    stinti_stack_table.roots = NULL;
    stinti_stack_table.count = 0;
    stinti_stack_table.has_overflowed = false;
}

#endif
