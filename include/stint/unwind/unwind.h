/* Gives the calling thread's stack, in a signal handler or inside malloc: no lock, no malloc, no change of
 * errno, and no read that can fault. For Linux on x86-64 and AArch64; include it only under STINTI_OS_LINUX.
 *
 *     stinti_unwinder *unwinder = stinti_unwinder_create();  // once, at start-up; it goes on working after
 * fork static __thread stinti_stack_bounds bounds;            // zeros; mind that the TLS model must not
 * allocate
 *
 *     stinti_stack_frame frames[128];
 *     stinti_backtrace trace = stinti_unwind_here(unwinder, &bounds, frames, 128);
 *     trace = stinti_unwind_context(unwinder, &bounds, ucontext, frames, 128);  // in a handler
 *     for (size_t i = 0; i < trace.count; i++)               // the innermost first
 *         add(frames[i].module, stinti_frame_function(&frames[i]));
 *     if (trace.end != STINTI_STACK_COMPLETE) mark_as_cut();
 *
 * It needs about 3 KiB of stack. `bounds` may be NULL; then, as on a coroutine, the stack is read by system
 * calls. */
#ifndef STINTI_UNWIND_UNWIND_H
#define STINTI_UNWIND_UNWIND_H

#include "guess.h"
#include "permanent.h"
#include "stack.h"

typedef struct {
    uintptr_t pc; /* the interrupted instruction, or the last byte of a call */
    /* The frame owns the stack from here to the next frame's, which is its CFA. */
    uintptr_t sp;
    const stinti_code_module *module; /* valid for ever; NULL for generated code */
    uint32_t offset_in_function;      /* STINTI_NO_FUNCTION where there is no table */
} stinti_stack_frame;

typedef enum {
    STINTI_STACK_COMPLETE, /* it reaches the start of its thread */
    STINTI_STACK_TOO_DEEP, /* the array is full, with the innermost frames */
    STINTI_STACK_LOST      /* the last frame's caller cannot be told */
} stinti_stack_end;

typedef struct {
    size_t count;
    stinti_stack_end end;
    bool has_guess; /* some frame had no table, so its callers may be incomplete */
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

/* Takes the loader's lock, so it is not for a handler or for malloc. NULL if there is no memory. */
STINTI_LOCAL stinti_unwinder *stinti_unwinder_create(void) {
    stinti_unwinder *unwinder = (stinti_unwinder *)stinti_os_map(sizeof *unwinder);
    if (!unwinder) return NULL;
    unwinder->modules.arena = stinti_arena_on(&stinti_os_pages);
    stinti_record_permanent_modules(&unwinder->modules);
    return unwinder;
}

STINTI_ALWAYS_INLINE void stinti_set_frame(stinti_stack_frame *frame, uintptr_t pc, uintptr_t sp,
                                           const stinti_code_site *site) {
    frame->pc = pc;
    frame->sp = sp;
    frame->module = site->module;
    frame->offset_in_function = site->offset_in_function;
}

STINTI_ALWAYS_INLINE stinti_position stinti_position_of(const stinti_registers *registers) {
    stinti_position position = {registers->values[STINTI_REGISTER_PC], registers->values[STINTI_REGISTER_SP],
                                registers->values[STINTI_REGISTER_FP]};
    return position;
}

STINTI_ALWAYS_INLINE void stinti_return_to(stinti_position position, stinti_registers *registers) {
    registers->values[STINTI_REGISTER_PC] = position.pc;
    registers->values[STINTI_REGISTER_SP] = position.sp;
    registers->values[STINTI_REGISTER_FP] = position.fp;
    registers->known = stinti_register_bit(STINTI_REGISTER_PC) | stinti_register_bit(STINTI_REGISTER_SP) |
                       stinti_register_bit(STINTI_REGISTER_FP);
    registers->is_interrupted = false;
}

/* The hot loop: takes frames for as long as their rules are in the cache and their stack is the thread's own.
 */
STINTI_HOT stinti_stack_frame *stinti_follow_cached_rules(const stinti_stack_walk *walk,
                                                          stinti_registers *registers,
                                                          stinti_stack_frame *frame,
                                                          const stinti_stack_frame *end) {
    stinti_rule_cache *cache = &walk->unwinder->cache;
    const stinti_range stack = walk->stack;
    const stinti_stack_frame *first = frame;
    stinti_position position = stinti_position_of(registers);
    for (uintptr_t pc = position.pc - !registers->is_interrupted; frame != end;
         frame++, pc = position.pc - 1) {
        stinti_code_site site;
        if (!stinti_recall_site(cache, pc, &site) || site.rule.kind > STINTI_RULE_FROM_FP) break;
        if (STINTI_UNLIKELY(!site.module->is_permanent) && site.module != walk->checked[0]) break;
        stinti_set_frame(frame, pc, position.sp, &site);
        if (STINTI_UNLIKELY(!stinti_apply_rule(site.rule, NULL, stack, 0, &position))) break;
    }
    if (frame != first) stinti_return_to(position, registers);
    return frame;
}

STINTI_NEVER_INLINE bool stinti_step_by_row(stinti_stack_walk *walk, const stinti_code_module *module,
                                            uintptr_t pc, stinti_registers *registers) {
    stinti_fde fde;
    stinti_cfi_row row;
    stinti_registers caller;
    stinti_memory_reader *memory = stinti_memory_for(walk, module);
    if (!stinti_find_fde(memory, &module->tables, pc, &fde) || !stinti_find_row(memory, &fde, pc, &row))
        return false;
    stinti_cursor table = {memory, module->tables.frames, fde.address, false};
    stinti_frame_state state = {registers, &walk->memory, walk->stack};
    if (!stinti_apply_row(table, &fde, &row, &state, &caller)) return false;
    *registers = caller;
    return true;
}

/* Any step at all. `by_rows` keeps track of every register. */
STINTI_INLINE stinti_step_result stinti_step_to_caller(stinti_stack_walk *walk, const stinti_code_site *site,
                                                       uintptr_t pc, bool by_rows,
                                                       stinti_registers *registers) {
    stinti_position position = stinti_position_of(registers);
    stinti_rule rule = site->rule;
    uintptr_t link = 0;
    if (rule.kind == STINTI_RULE_OUTERMOST) return STINTI_STEP_OUTERMOST;
    if (rule.kind == STINTI_RULE_ROW || (by_rows && rule.kind < STINTI_RULE_ROW))
        return stinti_step_by_row(walk, site->module, pc, registers) ? STINTI_STEP_TAKEN : STINTI_STEP_FAILED;
    if (rule.kind == STINTI_RULE_SIGNAL)
        return stinti_read_context(&walk->memory, walk->stack, position.sp + STINTI_SIGNAL_CONTEXT_OFFSET,
                                   registers)
                   ? STINTI_STEP_TAKEN
                   : STINTI_STEP_FAILED;
    if (rule.kind == STINTI_RULE_STUB && registers->is_interrupted) {
        rule.cfa_offset = STINTI_CALL_PUSHES;
        rule.return_offset = -STINTI_CALL_PUSHES;
    } else if (rule.kind >= STINTI_RULE_STUB) {
        stinti_step_result result = stinti_guess_caller(walk, site, registers->is_interrupted, &position);
        if (result == STINTI_STEP_TAKEN) stinti_return_to(position, registers);
        return result;
    }
    if (STINTI_CALL_PUSHES == 0) stinti_get_register(registers, STINTI_REGISTER_RETURN, &link);
    if (!stinti_apply_rule(rule, &walk->memory, walk->stack, link, &position)) return STINTI_STEP_FAILED;
    stinti_return_to(position, registers);
    return STINTI_STEP_TAKEN;
}

/* Where a call pushes nothing, the frame pointer can point anywhere in its frame, and following it does not
 * give the caller's stack pointer. The caller's rule does, by saying where its own frame pointer points. */
STINTI_INLINE void stinti_recover_stack_pointer(stinti_rule rule, stinti_registers *registers) {
    if (STINTI_CALL_PUSHES == 0 && rule.kind == STINTI_RULE_FROM_SP && rule.fp_offset)
        registers->values[STINTI_REGISTER_SP] =
            registers->values[STINTI_REGISTER_FP] - (uintptr_t)rule.fp_offset - (uintptr_t)rule.cfa_offset;
}

/* Gives the rule of the last frame in `last`. */
STINTI_HOT stinti_backtrace stinti_walk_stack(stinti_stack_walk *walk, stinti_stack_bounds *bounds,
                                              stinti_registers *registers, bool by_rows,
                                              stinti_stack_frame *frames, size_t capacity,
                                              stinti_rule *last) {
    stinti_backtrace trace = {0, STINTI_STACK_TOO_DEEP, false};
    stinti_stack_frame *frame = frames, *end = frames + capacity;
    for (bool has_guessed = false;;) {
        if (registers->is_interrupted) /* a handler may have a stack of its own */
            walk->stack = stinti_own_stack(bounds, &walk->memory, registers->values[STINTI_REGISTER_SP]);
        if (!by_rows && !has_guessed) frame = stinti_follow_cached_rules(walk, registers, frame, end);
        if (frame == end) break;
        stinti_code_site site;
        uintptr_t pc = registers->values[STINTI_REGISTER_PC] - !registers->is_interrupted;
        trace.end = STINTI_STACK_LOST;
        if (!registers->is_interrupted && pc + 1 < STINTI_SMALLEST_PAGE) break;
        stinti_find_site(walk, pc, &site);
        if (has_guessed) stinti_recover_stack_pointer(site.rule, registers);
        stinti_set_frame(frame++, pc, registers->values[STINTI_REGISTER_SP], &site);
        *last = site.rule;
        has_guessed = site.rule.kind == STINTI_RULE_NONE ||
                      (site.rule.kind == STINTI_RULE_STUB && !registers->is_interrupted);
        stinti_step_result result = stinti_step_to_caller(walk, &site, pc, by_rows, registers);
        if (result == STINTI_STEP_OUTERMOST) trace.end = STINTI_STACK_COMPLETE;
        if (result != STINTI_STEP_TAKEN) break;
        trace.end = STINTI_STACK_TOO_DEEP;
        trace.has_guess |= has_guessed;
    }
    trace.count = (size_t)(frame - frames);
    return trace;
}

STINTI_HOT stinti_backtrace stinti_unwind_registers(stinti_unwinder *unwinder, stinti_stack_bounds *bounds,
                                                    const stinti_registers *start, stinti_stack_frame *frames,
                                                    size_t capacity) {
    stinti_stack_walk walk;
    stinti_backtrace trace;
    walk.unwinder = unwinder;
    walk.checked_callers = 0;
    walk.no_module.start = walk.no_module.size = 0;
    memset((void *)walk.checked, 0, sizeof walk.checked);
    stinti_memory_open(&walk.memory);
    /* A row may need a register that the rules have lost track of, as the loader's lazy binding does. */
    for (bool by_rows = false;; by_rows = true) {
        stinti_registers registers = *start;
        stinti_rule last = {0, 0, 0, STINTI_RULE_NONE};
        trace = stinti_walk_stack(&walk, bounds, &registers, by_rows, frames, capacity, &last);
        if (by_rows || trace.end != STINTI_STACK_LOST || last.kind != STINTI_RULE_ROW) break;
    }
    stinti_memory_close(&walk.memory);
    return trace;
}

/* The first frame is the function in which this is written. */
STINTI_ALWAYS_INLINE stinti_backtrace stinti_unwind_here(stinti_unwinder *unwinder,
                                                         stinti_stack_bounds *bounds,
                                                         stinti_stack_frame *frames, size_t capacity) {
    stinti_registers registers;
    registers.known = stinti_capture_registers(&registers.values);
    registers.is_interrupted = true;
    return stinti_unwind_registers(unwinder, bounds, &registers, frames, capacity);
}

/* `context` is the third argument of an SA_SIGINFO handler. The first frame is the interrupted one. */
STINTI_LOCAL stinti_backtrace stinti_unwind_context(stinti_unwinder *unwinder, stinti_stack_bounds *bounds,
                                                    const void *context, stinti_stack_frame *frames,
                                                    size_t capacity) {
    const stinti_range anywhere = {0, UINTPTR_MAX};
    stinti_registers registers;
    stinti_read_context(NULL, anywhere, (uintptr_t)context, &registers);
    return stinti_unwind_registers(unwinder, bounds, &registers, frames, capacity);
}

#endif
