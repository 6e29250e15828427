/* The modules that functions have been called in, each with the symbols of its file. */
#ifndef STINTI_CALLS_BINARIES_H
#define STINTI_CALLS_BINARIES_H

#include "../core/interface.h"
#include "symbols.h"

/* One file at one address. It is kept after the module is unloaded, for when it is loaded again. */
typedef struct stinti_binary {
    struct stinti_binary *older;
    uintptr_t base, start, end;
    uint64_t fingerprint, file_stamp; /* a build ID does not cover the names */
    const char *path, *name;
    stinti_symbols symbols;
    uint32_t seen_after; /* that many unloads; it may be gone since */
    bool is_program;
    bool is_read; /* a library without the hooks is read only if one of its functions is inlined elsewhere */
} stinti_binary;

static struct {
    stinti_arena arena;
    stinti_binary *newest;
    uint32_t unloads;
} stinti_binaries STINTI_UNUSED = {{&stinti_os_pages, NULL, NULL, false}, NULL, 0};

/* Reading fewer takes less than a millisecond. */
enum { STINTI_MANY_SYMBOLS = 2000, STINTI_CODE_SAMPLE = 64 << 10 };

/* Byte by byte, because a sanitizer forbids parts of a segment. */
__attribute__((no_sanitize("address"))) STINTI_NEVER_INLINE uint64_t
stinti_hash_segment(uint64_t hash, const volatile char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = stinti_hash_word(hash, (unsigned char)bytes[i]);
    return hash;
}

STINTI_LOCAL bool stinti_has_build_id(const stinti_os_module *module) {
    const uint32_t mark = NT_GNU_BUILD_ID;
    for (const Elf64_Phdr *at = module->segments; at < module->segments + module->segment_count; at++) {
        const char *notes = (const char *)(module->base + at->p_vaddr);
        for (size_t i = 0; at->p_type == PT_NOTE && i + 8 <= at->p_filesz; i += 4)
            if (!memcmp(notes + i, &mark, 4) && !memcmp(notes + i + 4, "GNU", 4)) return true;
    }
    return false;
}

/* Of the module as it is loaded, or of what `image` has in its place. Code is looked at only where there is
 * no build ID, because a debugger changes it. */
STINTI_LOCAL uint64_t stinti_fingerprint(const stinti_os_module *module, const stinti_os_image *image) {
    bool has_id = stinti_has_build_id(module);
    uint64_t hash = 0;
    for (const Elf64_Phdr *at = module->segments; at < module->segments + module->segment_count; at++) {
        bool is_code = at->p_type == PT_LOAD && (at->p_flags & (PF_R | PF_W | PF_X)) == (PF_R | PF_X);
        size_t size = (size_t)stinti_min((int64_t)at->p_filesz, STINTI_CODE_SAMPLE);
        if (at->p_type != PT_NOTE && (has_id || !is_code)) continue;
        if (image && !stinti_image_holds(*image, at->p_offset, size)) return 0;
        hash = stinti_hash_segment(
            hash, image ? image->bytes + at->p_offset : (const char *)(module->base + at->p_vaddr), size);
    }
    return hash | 1;
}

/* Empty if the file has been deleted or replaced. */
STINTI_LOCAL stinti_os_image stinti_open_binary(const stinti_os_module *module, const char *file,
                                                uint64_t fingerprint) {
    stinti_os_image image = stinti_os_map_file(file), none = {NULL, 0};
    if (stinti_fingerprint(module, &image) == fingerprint) return image;
    stinti_os_unmap_file(image);
    return none;
}

/* For a C++ plugin in a C program. dlsym would wait for a lock that a thread inside dlopen holds. */
STINTI_LOCAL int stinti_search_demangler(void *info, size_t size STINTI_UNUSED, void *found) {
    const stinti_os_module *module = (const stinti_os_module *)info;
    if (!module->path || (!strstr(module->path, "/libstdc++.") && !strstr(module->path, "/libc++abi.")))
        return 0;
    char room[STINTI_OS_PATH_SIZE];
    stinti_os_image image =
        stinti_open_binary(module, stinti_os_path_of(module, room), stinti_fingerprint(module, NULL));
    Elf64_Sym entry;
    bool has_one = stinti_find_dynamic_symbol(image, "__cxa_demangle", &entry) && entry.st_shndx != SHN_UNDEF;
    if (has_one) *(stinti_os_demangler **)found = (stinti_os_demangler *)(module->base + entry.st_value);
    stinti_os_unmap_file(image);
    return has_one;
}

/* A function whose label is taken by another module's gets its own module's name. */
STINTI_LOCAL void stinti_yield_labels(stinti_binary *binary) {
    const stinti_symbols *own = &binary->symbols;
    for (stinti_symbol *symbol = own->items; symbol < own->items + own->count; symbol++) {
        for (stinti_binary *other = STINTI_LOAD(stinti_binaries.newest); other; other = other->older) {
            uint32_t slot = other->symbols.count ? *stinti_label_slot(&other->symbols, symbol->label) : 0;
            if (!slot || symbol->is_shared || other->symbols.items[slot - 1].is_shared ||
                !strcmp(other->path, binary->path))
                continue;
            stinti_qualify(&stinti_binaries.arena, symbol,
                           strcmp(other->name, binary->name) ? binary->name : binary->path);
            break;
        }
    }
    stinti_find_namesakes(own);
}

/* A long read is a region of its own, so that it does not count as the calling function's work. */
STINTI_LOCAL void stinti_read_binary(stinti_binary *binary, stinti_os_image image, bool is_running) {
    stinti_os_demangler *demangle = stinti_os_find_demangler();
    /* Until a module runs, another thread may still be loading the libraries that it needs. */
    if (!demangle && is_running) stinti_os_each_module(stinti_search_demangler, (void *)&demangle);
    stinti_symbol_table table = stinti_find_symbol_table(image, SHT_SYMTAB);
    if (!table.count) table = stinti_find_symbol_table(image, SHT_DYNSYM);
    stint_meter meters[STINTI_BUNDLE_LIMIT];
    stinti_lap lap = stinti_ignored_lap();
    stinti_request request = {stinti_runtime()->default_bundle(), "(stint reads symbols)", STINTI_FILTERED,
                              NULL, 0};
    if (table.count >= STINTI_MANY_SYMBOLS && request.bundle && stint_here())
        stinti_runtime()->start(&request, &lap, meters);
    binary->symbols = stinti_read_symbols(&stinti_binaries.arena, &table, demangle);
    if (binary->symbols.count) stinti_yield_labels(binary);
    if (lap.state != STINTI_IGNORED) stinti_runtime()->stop(request.bundle, &lap, meters);
    binary->is_read = true;
}

STINTI_LOCAL void stinti_name_binary(stinti_binary *binary, const stinti_os_module *module) {
    char program[STINTI_OS_PATH_SIZE];
    const char *path = module->path;
    if (binary->is_program)
        path = stinti_os_read_link(STINTI_OS_PROGRAM_PATH, program, sizeof program) ? "program" : program;
    binary->path = stinti_copy_text(&stinti_binaries.arena, path, strlen(path));
    binary->name = binary->path && strrchr(binary->path, '/') ? strrchr(binary->path, '/') + 1 : binary->path;
}

typedef struct {
    uintptr_t address;
    uint32_t unloads, modules;
} stinti_module_search;

/* `binary` has its place and fingerprint. `twin` is the same file at another address, or NULL. */
STINTI_LOCAL void stinti_add_binary(const stinti_os_module *module, const char *file, stinti_binary binary,
                                    const stinti_binary *twin, bool is_wanted) {
    stinti_binary *added = STINTI_NEW(&stinti_binaries.arena, stinti_binary, 1);
    stinti_name_binary(&binary, module);
    if (!added || !binary.path) return;
    if (twin && (twin->is_read || !is_wanted)) {
        binary.symbols = twin->symbols;
        binary.is_read = twin->is_read;
    } else {
        stinti_os_image image = stinti_open_binary(module, file, binary.fingerprint);
        if (is_wanted || binary.is_program || stinti_imports_hooks(image))
            stinti_read_binary(&binary, image, is_wanted);
        if (is_wanted && !image.size)
            stinti_runtime()->warn("cannot name the functions of ", binary.path,
                                   ": its file is unreadable, deleted or replaced");
        stinti_os_unmap_file(image);
    }
    *added = binary;
    added->older = STINTI_LOAD(stinti_binaries.newest);
    while (!STINTI_SWAP_IF(stinti_binaries.newest, added->older, added)) continue;
}

/* Modules are read in the order of loading, so that labels do not depend on which is called first. */
STINTI_LOCAL int stinti_survey_binary(void *info, size_t size STINTI_UNUSED, void *context) {
    const stinti_os_module *module = (const stinti_os_module *)info;
    stinti_module_search *search = (stinti_module_search *)context;
    stinti_binary binary = STINTI_ZERO, *twin = NULL;
    binary.is_program = !search->modules++;
    binary.base = module->base;
    binary.seen_after = search->unloads;
    for (const Elf64_Phdr *at = module->segments; at < module->segments + module->segment_count; at++) {
        if (at->p_type != PT_LOAD) continue;
        if (!binary.end) binary.start = module->base + at->p_vaddr;
        binary.end = module->base + at->p_vaddr + at->p_memsz;
    }
    if (!binary.end || !module->path) return 0;
    char room[STINTI_OS_PATH_SIZE];
    const char *file = stinti_os_path_of(module, room);
    if (binary.is_program && !stinti_os_file_stamp(file)) file = STINTI_OS_PROGRAM_PATH;
    binary.file_stamp = stinti_os_file_stamp(file);
    binary.fingerprint = stinti_fingerprint(module, NULL);
    bool is_wanted = search->address >= binary.start && search->address < binary.end;
    for (stinti_binary *known = STINTI_LOAD(stinti_binaries.newest); known; known = known->older) {
        if (known->fingerprint != binary.fingerprint ||
            (binary.file_stamp && binary.file_stamp != known->file_stamp) ||
            (binary.is_program ? !known->is_program : strcmp(known->path, module->path) != 0))
            continue;
        if (!twin) twin = known;
        if (known->base != binary.base || (is_wanted && !known->is_read)) continue;
        STINTI_STORE(known->seen_after, search->unloads);
        return 0;
    }
    stinti_add_binary(module, file, binary, twin, is_wanted);
    return 0;
}

/* Among those that are read already; it takes no lock. */
STINTI_LOCAL const stinti_binary *stinti_known_binary(uintptr_t address) {
    uint32_t unloads = STINTI_LOAD(stinti_binaries.unloads);
    for (const stinti_binary *binary = STINTI_LOAD(stinti_binaries.newest); binary; binary = binary->older)
        if (address >= binary->start && address < binary->end && binary->is_read &&
            (binary->is_program || STINTI_LOAD(binary->seen_after) == unloads))
            return binary;
    return NULL;
}

/* NULL for code that is in no module. */
STINTI_LOCAL const stinti_binary *stinti_find_binary(uintptr_t address) {
    for (;;) {
        stinti_module_search search = {address, STINTI_LOAD(stinti_binaries.unloads), 0};
        const stinti_binary *binary = stinti_known_binary(address);
        if (!binary) stinti_os_each_module(stinti_survey_binary, &search);
        if (!binary) binary = stinti_known_binary(address);
        if (binary || search.unloads == STINTI_LOAD(stinti_binaries.unloads)) return binary;
    }
}

STINTI_LOCAL const stinti_symbol *stinti_function_in(const stinti_binary *binary, uintptr_t function) {
    return binary ? stinti_symbol_at(&binary->symbols, function - binary->base) : NULL;
}

#endif
