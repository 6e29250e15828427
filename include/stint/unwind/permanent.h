/* Records the modules that can never be unloaded. This runs once, at start-up, and takes the loader's lock.
 */
#ifndef STINTI_UNWIND_PERMANENT_H
#define STINTI_UNWIND_PERMANENT_H

#include "../elf/module.h"
#include "modules.h"

enum { STINTI_AT_PHDR = 3, STINTI_AT_BASE = 7 };

typedef struct {
    stinti_code_modules *modules;
    bool is_before_loader;
} stinti_permanent_search;

/* glibc lists the program first, and adds what dlopen loads at the end. So whatever stands between the
 * program and the loader was there from the start. musl unloads nothing. */
STINTI_LOCAL bool stinti_is_permanent(stinti_permanent_search *search, const stinti_elf_module *listed,
                                      bool is_program) {
#ifdef __GLIBC__
    uintptr_t loader = stinti_libc_getauxval(STINTI_AT_BASE), vdso = (uintptr_t)stinti_os_vdso().data;
    bool is_permanent =
        is_program || search->is_before_loader || (uintptr_t)listed->segments - vdso < STINTI_SMALLEST_PAGE;
    if (is_program || listed->base == loader) search->is_before_loader = is_program && loader;
    return is_permanent;
#else
    (void)search, (void)listed, (void)is_program;
    return true;
#endif
}

STINTI_LOCAL int stinti_record_if_permanent(void *info, size_t size STINTI_UNUSED, void *context) {
    const stinti_elf_module *listed = (const stinti_elf_module *)info;
    stinti_permanent_search *search = (stinti_permanent_search *)context;
    stinti_range segments = {(uintptr_t)listed->segments, listed->segment_count * sizeof(stinti_elf_segment)};
    bool is_program = segments.start == stinti_libc_getauxval(STINTI_AT_PHDR);
    if (!stinti_is_permanent(search, listed, is_program)) return 0;

    char path[STINTI_OS_PATH_SIZE];
    stinti_code_module module;
    stinti_mapping mapping;
    stinti_memory_reader memory;
    memset(&module, 0, sizeof module);
    module.is_permanent = true;
    module.bias = listed->base;
    module.first_mapping = stinti_first_mapping_of(listed, stinti_libc_getauxval(STINTI_AT_PAGESZ));
    stinti_memory_open(&memory);
    stinti_describe_module(&memory, segments, &module);
    bool has_name = stinti_read_mapped_name(module.first_mapping, path, sizeof path) ||
                    !stinti_find_mapping(module.code.start, &mapping, path);
    module.path = has_name ? path : listed->path;
    stinti_keep_module(search->modules, &memory, &module);
    stinti_memory_close(&memory);
    return 0;
}

STINTI_LOCAL void stinti_record_permanent_modules(stinti_code_modules *modules) {
    int saved = errno;
    stinti_permanent_search search = {modules, false};
    stinti_libc_dl_iterate_phdr(stinti_record_if_permanent, &search);
    errno = saved;
}

#endif
