/* Names the frames of the table. Each is named once, by the first snapshot after it was added. */
#ifndef STINTI_STACKS_NAMES_H
#define STINTI_STACKS_NAMES_H

#include "../os/loader.h"
#include "../symbols/lookup.h"
#include "../symbols/spelling.h"
#include "sampler.h"

typedef struct stinti_named_function {
    const stinti_code_module *module;
    uint64_t start;
    const char *symbol;
    const char *name; /* NULL where it is the symbol */
    bool is_spelt;
} stinti_named_function;

typedef struct {
    stinti_arena arena;
    STINTI_LIST(stinti_named_function *) functions;
    stinti_index index;
    const stinti_stack *newest; /* this node and all older ones are named */
} stinti_stack_names;

static stinti_stack_names stinti_frame_names = {
    {&stinti_os_pages, NULL, NULL, false}, {NULL, 0, 0}, {NULL, 0, 0}, NULL};

STINTI_INLINE const stinti_code_module *stinti_module_of_stack(const stinti_stack *node) {
    return node->parent ? (const stinti_code_module *)node->owner : NULL;
}

STINTI_LOCAL stinti_key stinti_key_of_named_function(const void *item) {
    const stinti_named_function *function = *(const stinti_named_function *const *)item;
    stinti_key key = {(uintptr_t)function->module, function->start, ""};
    return key;
}

/* NULL without memory. */
STINTI_LOCAL stinti_named_function *stinti_keep_function(const stinti_code_module *module,
                                                         stinti_code_name name) {
    stinti_stack_names *names = &stinti_frame_names;
    stinti_named_function found = {module, name.start, NULL, NULL, false}, *kept = &found, **slot;
    uint32_t index =
        STINTI_FIND(&names->arena, names->index, names->functions, stinti_key_of_named_function, &kept);
    if (index != STINTI_NO_INDEX) return names->functions.items[index];
    if (!name.symbol || !(found.symbol = stinti_copy_text(&names->arena, name.symbol, strlen(name.symbol))) ||
        !(kept = STINTI_NEW(&names->arena, stinti_named_function, 1)) ||
        !(slot = STINTI_APPEND(&names->arena, names->functions)))
        return NULL;
    *kept = found;
    return *slot = kept;
}

typedef struct stinti_nameless_node {
    stinti_stack *node;
    struct stinti_nameless_node *next; /* in the same module */
} stinti_nameless_node;

STINTI_LOCAL void stinti_name_nodes_of_module(const stinti_nameless_node *nameless) {
    const stinti_code_module *module = stinti_module_of_stack(nameless->node);
    stinti_bytes build_id = stinti_bytes_at(module->build_id, module->build_id_size);
    stinti_arena scratch = stinti_arena_on(&stinti_os_pages);
    stinti_module_names names;
    stinti_open_names(&names, &scratch, module->path, build_id);
    /* The program may have been rebuilt while it ran. */
    if (names.status != STINTI_FILE_FOUND &&
        module->segments.start == stinti_libc_getauxval(STINTI_AT_PHDR)) {
        stinti_close_names(&names);
        stinti_open_names(&names, &scratch, stinti_os_program_link(true, NULL), build_id);
        names.path = module->path;
    }
    for (; nameless; nameless = nameless->next)
        nameless->node->function =
            stinti_keep_function(module, stinti_name_address(&names, &scratch, nameless->node->key));
    stinti_close_names(&names);
    stinti_arena_release(&scratch);
}

STINTI_LOCAL void stinti_look_for_handlers(stinti_stack_request *request, const stinti_stack_frame *frames,
                                           stinti_backtrace trace) {
    request->is_outside_handlers = trace.end == STINTI_STACK_COMPLETE;
    for (size_t i = 0; i < trace.count; i++)
        if (!frames[i].module || stinti_os_ends_signal_handler(frames[i].pc + 1))
            request->is_outside_handlers = false;
}

/* A demangler calls malloc, which a signal handler may have interrupted. The command spells what is left. */
STINTI_LOCAL bool stinti_may_demangle(void) {
    stinti_stack_request request;
    request.use = stinti_look_for_handlers;
    request.is_outside_handlers = false;
    if (stinti_linked_demangler && !stinti_runtime()->is_own_work(false)) stinti_request_stack(&request);
    return request.is_outside_handlers;
}

STINTI_LOCAL void stinti_spell_functions(void *may_demangle) {
    stinti_arena scratch = stinti_arena_on(&stinti_os_pages);
    for (size_t i = 0; i < stinti_frame_names.functions.count; i++) {
        stinti_named_function *function = stinti_frame_names.functions.items[i];
        if (function->is_spelt || function->name) continue;
        const char *name =
            stinti_spell(&scratch, function->symbol, may_demangle ? stinti_linked_demangler : NULL).label;
        if (name && strcmp(name, function->symbol) != 0)
            function->name = stinti_copy_text(&stinti_frame_names.arena, name, strlen(name));
        function->is_spelt = may_demangle != NULL;
    }
    stinti_arena_release(&scratch);
}

/* Only within a snapshot. */
STINTI_LOCAL void stinti_name_stacks(void) {
    const size_t demangler_stack = 2 << 20; /* it recurses once for each part of a type */
    int saved = errno;
    stinti_arena scratch = stinti_arena_on(&stinti_os_pages);
    stinti_stack *newest = STINTI_LOAD(stinti_stack_table.newest);
    uint32_t modules = STINTI_LOAD(stinti_stack_sampling.unwinder->modules.count);
    stinti_nameless_node **by_module = STINTI_NEW(&scratch, stinti_nameless_node *, modules), *nameless;
    for (stinti_stack *node = newest; by_module && node != stinti_frame_names.newest; node = node->older) {
        const stinti_code_module *module = stinti_module_of_stack(node);
        if (!module || node->function || !(nameless = STINTI_NEW(&scratch, stinti_nameless_node, 1)))
            continue;
        nameless->node = node;
        nameless->next = by_module[module->number];
        by_module[module->number] = nameless;
    }
    for (uint32_t i = 0; by_module && i < modules; i++)
        if (by_module[i]) stinti_name_nodes_of_module(by_module[i]);
    if (!scratch.exhausted) stinti_frame_names.newest = newest;

    void *stack = stinti_may_demangle() ? stinti_allocate(&scratch, demangler_stack + 8) : NULL;
    stinti_set_heap_aside(1);
    if (stack)
        stinti_os_call_on_stack(stinti_spell_functions, stack, (char *)stack + (uintptr_t)stack % 16,
                                demangler_stack);
    else
        stinti_spell_functions(NULL);
    stinti_set_heap_aside(-1);
    stinti_arena_release(&scratch);
    errno = saved;
}

/* Another thread may have been in the middle of a snapshot. */
STINTI_LOCAL void stinti_frame_names_after_fork(void) {
    memset(&stinti_frame_names, 0, sizeof stinti_frame_names);
    stinti_frame_names.arena = stinti_arena_on(&stinti_os_pages);
}

#endif
