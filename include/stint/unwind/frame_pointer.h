/* Finds a frame pointer on the stack. For a waiting thread the kernel gives none, and unoptimised code
 * describes every frame by it. Only the innermost such frame needs this, since it holds the next one's. */
#ifndef STINTI_UNWIND_FRAME_POINTER_H
#define STINTI_UNWIND_FRAME_POINTER_H

#include "guess.h"

/* Whether the callers from here are left over from before the live call of `function`: they lead to what it
 * has overwritten, or to that call from within another function. */
STINTI_LOCAL bool stinti_is_left_over(stinti_stack_walk *walk, uintptr_t function, stinti_position position) {
    for (uintptr_t start = position.sp; position.sp - start < STINTI_SEARCHED_STACK;) {
        stinti_code_site site;
        uintptr_t pc = position.pc - 1, sp = position.sp;
        stinti_find_site(walk, pc, &site);
        if (site.rule.kind > STINTI_RULE_FROM_FP)
            return site.rule.kind == STINTI_RULE_NONE && !stinti_follows_call(walk, position.pc);
        if (!stinti_apply_rule(site.rule, walk->beyond, walk->stack, 0, &position) || position.sp <= sp)
            return true;
        if (stinti_direct_callee(walk, position.pc) == function)
            return pc - site.offset_in_function != function;
    }
    return false;
}

/* The function's first instructions give the size of its frame, unless it grew later, as by alloca. Then the
 * search goes through unused stack, where earlier calls have left frames that look whole. Once it has met one
 * that may be such, only a direct call of this function will do. */
STINTI_NEVER_INLINE bool stinti_find_frame_pointer(stinti_stack_walk *walk, const stinti_code_site *site,
                                                   uintptr_t pc, stinti_registers *registers) {
    unsigned char code[128] = {0};
    uintptr_t function = pc - site->offset_in_function, sp = registers->values[STINTI_REGISTER_SP];
    size_t size = site->offset_in_function < sizeof code - 8 ? site->offset_in_function : sizeof code - 8;
    if (!stinti_memory_read(&walk->memory, function, code, size)) return false;
    uintptr_t least = sp + stinti_least_frame_size(code, sizeof code);
    bool is_in_doubt = false;
    for (uintptr_t fp = least; fp - least < STINTI_SEARCHED_STACK; fp += sizeof fp) {
        stinti_position caller = {pc, sp, fp};
        if (!stinti_apply_rule(site->rule, walk->beyond, walk->stack, 0, &caller)) break;
        if (caller.pc < STINTI_SMALLEST_PAGE || !stinti_follows_call(walk, caller.pc)) continue;
        uintptr_t callee = stinti_direct_callee(walk, caller.pc);
        if (callee != function && !is_in_doubt)
            is_in_doubt = (callee && fp != least) || stinti_is_left_over(walk, function, caller);
        if (callee != function && is_in_doubt) continue;
        if ((callee != function || fp != least) && stinti_is_stale(walk, caller)) continue;
        registers->values[STINTI_REGISTER_FP] = fp;
        registers->known |= stinti_register_bit(STINTI_REGISTER_FP);
        return true;
    }
    return false;
}

#endif
