/* The part of a stack that is read without a system call: the calling thread's own, or a copy. */
#ifndef STINTI_UNWIND_VIEW_H
#define STINTI_UNWIND_VIEW_H

#include "../modules/memory.h"

typedef struct {
    stinti_range range; /* a word can be loaded from each of these addresses of the target's */
    uintptr_t shift;    /* from there to the copy */
} stinti_stack_view;

/* With no `memory`, only the view is read. */
STINTI_ALWAYS_INLINE bool stinti_read_word(stinti_memory_reader *memory, stinti_stack_view view,
                                           uintptr_t address, uintptr_t *word) {
    if (STINTI_LIKELY(stinti_range_has(view.range, address))) {
        *word = stinti_load_word(address + view.shift);
        return true;
    }
    return memory && stinti_memory_read(memory, address, word, sizeof *word);
}

#endif
