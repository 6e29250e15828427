/* The modules that have held code of a target. Any thread adds to them without a lock, and a record is never
 * freed or reused for another file. */
#ifndef STINTI_MODULES_MODULES_H
#define STINTI_MODULES_MODULES_H

#include "index.h"

enum { STINTI_MOST_CODE_MODULES = 16384 };

struct stinti_code_modules {
    stinti_arena arena;
    const stinti_target *target;
    stinti_code_module *newest;
    stinti_code_module *program; /* of this process */
    uint32_t count;
    bool needs_tables; /* a module without an index is given one */
};

/* Gives the record that equals `found`, which is added if it is new; or NULL. `file` is where the module's
 * file can be opened, or NULL if no file may be. */
STINTI_LOCAL stinti_code_module *stinti_keep_module(stinti_code_modules *modules,
                                                    stinti_memory_reader *memory,
                                                    const stinti_code_module *found, const char *file) {
    stinti_code_module *newest = STINTI_LOAD(modules->newest), *module = NULL;
    stinti_arena *arena = &modules->arena;
    do {
        for (stinti_code_module *known = newest; known; known = known->next) {
            if (known->bias != found->bias || known->stamp != found->stamp ||
                strcmp(known->path, found->path) != 0 || strcmp(known->name, found->name) != 0)
                continue;
            STINTI_POKE(known->is_gone, false);
            return known;
        }
        if (!module) {
            if (STINTI_PEEK(modules->count) >= STINTI_MOST_CODE_MODULES) return NULL;
            if (!(module = STINTI_NEW(arena, stinti_code_module, 1))) return NULL;
            *module = *found;
            if (!(module->path = stinti_copy_text(arena, found->path, strlen(found->path))) ||
                !(module->name = stinti_copy_text(arena, found->name, strlen(found->name))))
                return NULL;
            if (modules->needs_tables && !module->tables.index.size)
                stinti_index_module(arena, memory, module, file);
            module->number = STINTI_ADD(modules->count, 1);
        }
        module->next = newest;
    } while (!STINTI_SWAP_IF(modules->newest, newest, module));
    return module;
}

/* Searches the records alone. */
STINTI_LOCAL stinti_code_module *stinti_known_module_at(stinti_code_modules *modules,
                                                        stinti_memory_reader *memory, uintptr_t address) {
    for (stinti_code_module *module = STINTI_LOAD(modules->newest); module; module = module->next)
        if (stinti_range_has(module->code, address) && !STINTI_PEEK(module->is_gone) &&
            stinti_is_still_loaded(memory, module))
            return module;
    return NULL;
}

STINTI_LOCAL stinti_code_module *stinti_module_at(stinti_code_modules *modules, stinti_memory_reader *memory,
                                                  uintptr_t address, stinti_range *no_module) {
    stinti_code_module *module = stinti_known_module_at(modules, memory, address);
    if (module || stinti_range_has(*no_module, address)) return module;
    module = modules->target->discover(modules, memory, address, no_module);
    return module && stinti_range_has(module->code, address) ? module : NULL;
}

#endif
