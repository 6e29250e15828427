/* Points the imports of a loaded library at other functions, by writing to its global offset table. */
#ifndef STINTI_OS_REDIRECTION_H
#define STINTI_OS_REDIRECTION_H

#include "imports.h"

#include <sys/mman.h>

typedef void (*stinti_os_function)(void);

typedef struct {
    uintptr_t inside; /* any address in the library */
    stinti_os_function (*replacement_of)(const char *name);
    const stinti_elf_module *module;
    bool has_failed;
} stinti_redirection;

/* The dynamic linker has made the whole pages of the RELRO segment read-only. */
STINTI_LOCAL bool stinti_set_import(const stinti_elf_module *module, uintptr_t slot, stinti_os_function to) {
    const stinti_elf_segment *loaded = stinti_segment_holding(module, STINTI_PT_LOAD, slot),
                             *sealed = stinti_segment_holding(module, STINTI_PT_GNU_RELRO, slot);
    uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE), page = slot & -size;
    bool is_sealed = sealed && page + size <= module->base + sealed->address + sealed->memory_size;
    if (!loaded || !(loaded->flags & STINTI_PF_W)) return true;
    if (is_sealed && mprotect((void *)page, size, PROT_READ | PROT_WRITE)) return false;
    memcpy((void *)slot, (const void *)&to, sizeof to);
    return !is_sealed || !mprotect((void *)page, size, PROT_READ);
}

/* Says whether it failed. */
STINTI_LOCAL bool stinti_redirect_import(const stinti_os_import *import, void *context) {
    const stinti_redirection *redirection = (const stinti_redirection *)context;
    stinti_os_function to = redirection->replacement_of(import->name);
    return to && !stinti_set_import(redirection->module, import->slot, to);
}

STINTI_LOCAL int stinti_redirect_in_module(void *module, size_t size STINTI_UNUSED, void *context) {
    stinti_redirection *redirection = (stinti_redirection *)context;
    redirection->module = (const stinti_elf_module *)module;
    stinti_range extent = stinti_extent_of_module(redirection->module);
    if (!stinti_range_has(extent, redirection->inside)) return 0;
    /* The replacements' own calls must stay as they are. */
    if (!stinti_range_has(extent, (uintptr_t)redirection->replacement_of))
        redirection->has_failed = stinti_os_find_import(redirection->module, stinti_redirect_import, context);
    return 1;
}

/* In the library that has the function `inside`, unless that is the caller's own module. `replacement_of`
 * gives NULL for an import that is to stay. Fails if a page cannot be written. */
STINTI_LOCAL bool stinti_os_redirect_imports(stinti_os_function inside,
                                             stinti_os_function (*replacement_of)(const char *name)) {
    stinti_redirection redirection = {(uintptr_t)inside, replacement_of, NULL, false};
    stinti_libc_dl_iterate_phdr(stinti_redirect_in_module, &redirection);
    return !redirection.has_failed;
}

#endif
