/* What an unwinding gives. */
#ifndef STINTI_UNWIND_FRAMES_H
#define STINTI_UNWIND_FRAMES_H

#include "../modules/module.h"
#include "cache.h"

typedef struct {
    uintptr_t pc; /* the interrupted instruction, or the last byte of a call */
    /* The frame owns the stack from here to the next frame's, which is its CFA. */
    uintptr_t sp;
    const stinti_code_module *module; /* valid for ever; NULL for generated code */
    uint32_t offset_in_function;      /* STINTI_NO_FUNCTION where there is no table */
} stinti_stack_frame;

typedef enum {
    STINTI_STACK_COMPLETE, /* it reaches the start of its thread */
    STINTI_STACK_TOO_DEEP, /* only the innermost frames are given */
    STINTI_STACK_LOST      /* the last frame's caller cannot be told */
} stinti_stack_end;

typedef struct {
    size_t count;
    stinti_stack_end end;
    bool has_guess; /* some frame had no table, so its caller is a guess */
} stinti_backtrace;

/* The address as the module's file has it. */
STINTI_INLINE uintptr_t stinti_frame_address(const stinti_stack_frame *frame) {
    return frame->pc - (frame->module ? frame->module->bias : 0);
}

/* The start of the function in the same terms; or, where no table gives it, the frame's own address. */
STINTI_INLINE uintptr_t stinti_frame_function(const stinti_stack_frame *frame) {
    return stinti_frame_address(frame) -
           (frame->offset_in_function == STINTI_NO_FUNCTION ? 0 : frame->offset_in_function);
}

STINTI_ALWAYS_INLINE void stinti_set_frame(stinti_stack_frame *frame, uintptr_t pc, uintptr_t sp,
                                           const stinti_code_site *site) {
    frame->pc = pc;
    frame->sp = sp;
    frame->module = site->module;
    frame->offset_in_function = site->offset_in_function;
}

#define STINTI_GAP (STINTI_NO_FUNCTION - 1)

/* A gap stands for frames that are left out, or may be. It has no module. */
STINTI_INLINE bool stinti_frame_is_gap(const stinti_stack_frame *frame) {
    return frame->offset_in_function == STINTI_GAP;
}

STINTI_INLINE void stinti_set_gap(stinti_stack_frame *frame) {
    const stinti_stack_frame gap = {0, 0, NULL, STINTI_GAP};
    *frame = gap;
}

/* A stack that does not fit its array is folded: the innermost frames take half of it, then comes a gap, and
 * then the outermost. An eighth is left free, for the walk to go on in. Gives the new count. */
STINTI_LOCAL size_t stinti_fold_frames(stinti_stack_frame *frames, size_t count, size_t capacity) {
    size_t gap = capacity / 2, kept = capacity - capacity / 8;
    stinti_set_gap(&frames[gap]);
    for (size_t i = gap + 1; i < kept; i++) frames[i] = frames[i + count - kept];
    return kept;
}

#endif
