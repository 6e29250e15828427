/* Steps out of code that has no table: generated code, some assembly, and all of musl. */
#ifndef STINTI_UNWIND_GUESS_H
#define STINTI_UNWIND_GUESS_H

#include "sites.h"

typedef enum { STINTI_STEP_TAKEN, STINTI_STEP_FAILED, STINTI_STEP_OUTERMOST } stinti_step_result;

enum {
    STINTI_LARGEST_GUESSED_FRAME = 1 << 20,
    STINTI_SEARCHED_STACK = 16 << 10,
    STINTI_CHECKED_CALLERS = 64,
    STINTI_MOST_CHECKS = 512, /* in one unwinding; each takes a system call or two */
    STINTI_MOST_PUSHES = 6
};

STINTI_LOCAL bool stinti_follows_call(stinti_stack_walk *walk, uintptr_t address) {
    unsigned char code[STINTI_LONGEST_CALL];
    return stinti_memory_read(&walk->memory, address - sizeof code, code, sizeof code) &&
           stinti_ends_in_call(code);
}

/* Both architectures keep the caller's frame pointer at the frame pointer, and the return address after it.
 */
STINTI_LOCAL bool stinti_follow_frame_pointer(stinti_stack_walk *walk, stinti_position *position) {
    const stinti_rule rule = {16, -8, -16, STINTI_RULE_FROM_FP};
    stinti_position caller = *position;
    if (position->fp - position->sp > STINTI_LARGEST_GUESSED_FRAME || position->fp % 8 ||
        !stinti_apply_rule(rule, &walk->memory, walk->stack, 0, &caller) ||
        !stinti_follows_call(walk, caller.pc))
        return false;
    *position = caller;
    return true;
}

STINTI_LOCAL bool stinti_returns_to_tables(stinti_stack_walk *walk, uintptr_t address) {
    stinti_code_site site;
    if (!stinti_known_module_at(&walk->unwinder->modules, &walk->memory, address)) return false;
    stinti_find_site(walk, address - 1, &site);
    return site.offset_in_function != STINTI_NO_FUNCTION && site.rule.kind != STINTI_RULE_OUTERMOST &&
           stinti_follows_call(walk, address);
}

/* Whether the call before this return address goes straight to a stub, or to code that has no table. */
STINTI_LOCAL bool stinti_calls_away(stinti_stack_walk *walk, uintptr_t address) {
    unsigned char call[STINTI_LONGEST_CALL], code[STINTI_STUB_SIZE];
    stinti_code_site site;
    if (!stinti_memory_read(&walk->memory, address - sizeof call, call, sizeof call) ||
        !stinti_call_distance(call))
        return false;
    uintptr_t target = address + (uintptr_t)stinti_call_distance(call);
    if (!stinti_memory_read(&walk->memory, target, code, sizeof code)) return false;
    stinti_find_site(walk, target, &site);
    return site.offset_in_function == STINTI_NO_FUNCTION || stinti_is_in_stub(code);
}

/* A frame's unused parts keep the return addresses of earlier calls. The callers of such an address soon lead
 * to something that is no return address, or to the live frame, which called out of its module and not them.
 */
STINTI_LOCAL bool stinti_is_stale(stinti_stack_walk *walk, stinti_position position) {
    const stinti_code_module *callee = NULL;
    for (int depth = 0; depth < STINTI_CHECKED_CALLERS; depth++) {
        stinti_code_site site;
        if (++walk->checked_callers > STINTI_MOST_CHECKS) return true;
        stinti_find_site(walk, position.pc - 1, &site);
        if (site.rule.kind == STINTI_RULE_SIGNAL) break;
        if (!stinti_follows_call(walk, position.pc) ||
            (site.module == callee && stinti_calls_away(walk, position.pc)))
            return true;
        if (site.rule.kind > STINTI_RULE_FROM_FP) break;
        uintptr_t sp = position.sp;
        if (!stinti_apply_rule(site.rule, NULL, walk->stack, 0, &position) || position.sp < sp) return true;
        callee = site.module;
    }
    return false;
}

/* The caller's frame pointer is either untouched, or among the registers pushed just below the return
 * address. False if the caller is stale with each. */
STINTI_LOCAL bool stinti_settle_frame_pointer(stinti_stack_walk *walk, stinti_position *caller) {
    if (!stinti_is_stale(walk, *caller)) return true;
    for (uintptr_t pushed = 1; pushed <= STINTI_MOST_PUSHES; pushed++)
        if (stinti_read_word(NULL, walk->stack, caller->sp - (pushed + 1) * sizeof pushed, &caller->fp) &&
            stinti_range_has(walk->stack, caller->fp) && !stinti_is_stale(walk, *caller))
            return true;
    return false;
}

/* Searches so many bytes of the thread's own stack for a return to code that has tables. If there is none up
 * to the top, this is the code that started the thread. */
STINTI_LOCAL stinti_step_result stinti_search_stack(stinti_stack_walk *walk, size_t size,
                                                    stinti_position *position) {
    if (!stinti_range_has(walk->stack, position->sp)) return STINTI_STEP_FAILED;
    stinti_step_result at_top = STINTI_STEP_OUTERMOST;
    for (uintptr_t at = position->sp, word; at - position->sp < size; at += sizeof word) {
        if (!stinti_read_word(NULL, walk->stack, at, &word)) return at_top;
        if (!stinti_returns_to_tables(walk, stinti_strip_signature(word))) continue;
        /* Only where the call itself pushed the address does its place give the caller's stack pointer. */
        if (STINTI_CALL_PUSHES == 0 || walk->checked_callers > STINTI_MOST_CHECKS) break;
        stinti_position caller = {word, at + sizeof word, position->fp};
        at_top = STINTI_STEP_FAILED;
        if (!stinti_settle_frame_pointer(walk, &caller)) continue;
        *position = caller;
        return STINTI_STEP_TAKEN;
    }
    return STINTI_STEP_FAILED;
}

/* Generated code gets the frame pointer alone: its frames may hold anything. */
STINTI_NEVER_INLINE stinti_step_result stinti_guess_caller(stinti_stack_walk *walk,
                                                           const stinti_code_site *site, bool is_interrupted,
                                                           stinti_position *position) {
    /* A leaf that has pushed nothing still has its caller's frame pointer, which would skip the caller. */
    if (site->module && is_interrupted &&
        stinti_search_stack(walk, STINTI_CALL_PUSHES, position) == STINTI_STEP_TAKEN)
        return STINTI_STEP_TAKEN;
    if (stinti_follow_frame_pointer(walk, position)) return STINTI_STEP_TAKEN;
    return site->module ? stinti_search_stack(walk, STINTI_SEARCHED_STACK, position) : STINTI_STEP_FAILED;
}

#endif
