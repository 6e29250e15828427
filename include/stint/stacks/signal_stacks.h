/* With a signal stack of ours, a sample takes nothing from a stack that is small or nearly used up. But a
 * thread has only one, and the program's use of it comes first:
 *
 * - Once the program sets one, which may be too small for us or freed later, our handler asks for none.
 * - Once a handler of the program's asks for one, threads give ours back. */
#ifndef STINTI_STACKS_SIGNAL_STACKS_H
#define STINTI_STACKS_SIGNAL_STACKS_H

#include "record.h"

STINTI_INLINE bool stinti_program_uses(unsigned uses) { return STINTI_LOAD(stinti_signal_stack_uses) & uses; }

STINTI_INLINE bool stinti_is_own_signal_stack(const void *memory) {
    return memory && stinti_sampled.record && memory == stinti_sampled.record->stack;
}

/* In a handler that is not on it. The thread's setting is restored from the context. */
STINTI_LOCAL void stinti_give_back_signal_stack(void *context) {
    stinti_signal_stack *setting = (stinti_signal_stack *)(void *)((uint64_t *)context + 2);
    if (stinti_program_uses(STINTI_ASKS_FOR_SIGNAL_STACK) && stinti_is_own_signal_stack(setting->memory))
        setting->flags = STINTI_SS_DISABLE;
}

STINTI_LOCAL void stinti_lend_signal_stack(stinti_sampled_thread *record) {
    if (!stinti_program_uses(STINTI_ASKS_FOR_SIGNAL_STACK) && stinti_provide_stack(&record->stack))
        stinti_os_offer_signal_stack(record->stack, STINTI_OS_STACK_SIZE);
}

#endif
