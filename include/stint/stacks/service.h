/* What <stint/stacks.h> does for other code, which may be in any file or module of the process. Without that
 * header, a stack is NULL and stands for its region alone. This file compiles neither sampler nor unwinder.
 *
 *     stinti_find_stack_services();                        // once, at start-up
 *     const stinti_stack *stack = stinti_stack_of_caller(__builtin_return_address(0));    // inside malloc
 *
 *     int64_t values[STINTI_STACK_VALUES] = {0};           // in a `collect` hook
 *     values[STINTI_STACK_RETAINED] = bytes;
 *     stinti_add_to_stack(collection, place, stack, values);
 *
 * The hook also sets `has_heap`, or the like, in what stinti_add_stacks gives it. */
#ifndef STINTI_STACKS_SERVICE_H
#define STINTI_STACKS_SERVICE_H

#include "../core/module.h"
#include "../format/stacks.h"

/* A region and the frames under it. Equal stacks are one pointer, which stays valid even in a forked child.
 */
typedef struct stinti_stack stinti_stack;

typedef struct {
    const stinti_stack *(*of_caller)(const void *return_address);
    uint32_t (*node_of)(const stinti_collection *collection, stinti_stacks *stacks,
                        const stinti_stack *stack);
    /* For stacks/interpose.h. */
    void (*thread_started)(bool creator_seems_blocked);
    int (*signal_under_mask)(int how, uint64_t mask);
    bool (*pause)(void);
    void (*resume)(void);
    bool *(*seems_blocked)(void);
    void (*give_way)(int signal);
    void (*take_signal)(int signal);
    void (*handler)(int signal, void *info, void *context);
} stinti_stack_services;

static stinti_feature *stinti_stack_services_feature STINTI_UNUSED;

/* Takes a lock. It does not matter whether <stint/stacks.h> has started yet. */
STINTI_LOCAL void stinti_find_stack_services(void) {
    STINTI_STORE(stinti_stack_services_feature, stinti_runtime()->add_feature("stack services", NULL));
}

/* NULL without <stint/stacks.h>. */
STINTI_INLINE const stinti_stack_services *stinti_stack_sampler(void) {
    stinti_feature *feature = STINTI_LOAD(stinti_stack_services_feature);
    return feature ? (const stinti_stack_services *)STINTI_LOAD(feature->shared) : NULL;
}

/* The calling thread's stack under its current region; or NULL. It ends in the function that `return_address`
 * lies in, so that stint's own frames are left out; if that is NULL or not found, all frames stay. It takes
 * no lock, calls no malloc, keeps errno, and needs little stack. */
STINTI_INLINE const stinti_stack *stinti_stack_of_caller(const void *return_address) {
    const stinti_stack_services *sampler = stinti_stack_sampler();
    return sampler ? sampler->of_caller(return_address) : NULL;
}

/* `place` is used where `stack` is NULL. These two are only for a `collect` hook. */
STINTI_LOCAL uint32_t stinti_node_of_stack(const stinti_collection *collection, stinti_stacks *stacks,
                                           stint_place place, const stinti_stack *stack) {
    return stack ? stinti_stack_sampler()->node_of(collection, stacks, stack)
                 : stinti_add_stacks_root(collection->profile, stacks,
                                          stinti_runtime()->row_of(collection->rows, place));
}

STINTI_LOCAL void stinti_add_to_stack(const stinti_collection *collection, stint_place place,
                                      const stinti_stack *stack, const int64_t *values) {
    stinti_stacks *stacks = stinti_add_stacks(collection->profile);
    if (stacks)
        stinti_add_stack_values(stacks, stinti_node_of_stack(collection, stacks, place, stack), values);
}

#endif
