/* The modules that are loaded now, in the order of loading.
 *
 * A hook may not ask the dynamic linker, whose lock a fork can strand and another thread can hold while it
 * waits for this one. So on Linux we follow the list that it keeps for debuggers. Another thread may be
 * unloading any part of that, so the kernel does the reading. */
#ifndef STINTI_CALLS_LOADED_H
#define STINTI_CALLS_LOADED_H

#include "../elf/notes.h"
#include "../os/loader.h"

#ifdef STINTI_OS_LINUX
#include "../unwind/memory.h"
#endif

typedef struct {
    stinti_elf_module image; /* its path and segments are copies */
    uintptr_t start, end;
    uint64_t fingerprint; /* the same as its file's */
} stinti_loaded_module;

typedef STINTI_LIST(stinti_loaded_module) stinti_loaded_modules;

typedef struct {
    stinti_arena *arena;
    stinti_loaded_modules modules;
    void *memory; /* a stinti_memory_reader; NULL for modules that cannot go meanwhile */
} stinti_module_lister;

enum { STINTI_CODE_SAMPLE = 64 << 10, STINTI_PT_INTERP = 3, STINTI_DT_DEBUG = 21 };

STINTI_INLINE bool stinti_module_holds(const stinti_loaded_module *module, uintptr_t address) {
    return address >= module->start && address < module->end;
}

/* What a fingerprint covers. Code is looked at only where there is no build id, since a debugger changes it.
 */
STINTI_LOCAL size_t stinti_sample_size(const stinti_elf_segment *segment, bool wants_code) {
    bool is_code = segment->type == STINTI_PT_LOAD && (segment->flags & 7) == (STINTI_PF_R | STINTI_PF_X);
    if (wants_code ? !is_code : segment->type != STINTI_PT_NOTE) return 0;
    return segment->file_size < STINTI_CODE_SAMPLE ? segment->file_size : (size_t)STINTI_CODE_SAMPLE;
}

/* `sample` gives the first bytes of a segment. 0 if it cannot. */
STINTI_LOCAL uint64_t stinti_fingerprint(stinti_bytes segments,
                                         stinti_bytes (*sample)(const void *, const stinti_elf_segment *,
                                                                size_t),
                                         const void *source) {
    uint64_t hash = 0;
    bool has_id = false;
    for (int wants_code = 0; wants_code < 2 && !has_id; wants_code++) {
        stinti_elf_segment segment;
        for (size_t i = 0; stinti_read_record(segments, i, &segment, sizeof segment); i++) {
            size_t size = stinti_sample_size(&segment, wants_code);
            if (!size) continue;
            stinti_bytes bytes = sample(source, &segment, size);
            if (!bytes.size) return 0;
            hash = stinti_hash_text(hash, bytes.data, size);
            has_id = has_id || (!wants_code && stinti_elf_build_id_in(bytes, segment.alignment).size);
        }
    }
    return hash | 1;
}

STINTI_LOCAL stinti_bytes stinti_sample_file(const void *elf, const stinti_elf_segment *segment,
                                             size_t size) {
    return stinti_slice(((const stinti_elf *)elf)->bytes, segment->offset, size);
}

STINTI_LOCAL uint64_t stinti_fingerprint_of_file(const stinti_elf *elf) {
    return stinti_fingerprint(elf->segments, stinti_sample_file, elf);
}

/* Byte by byte, because a sanitizer forbids parts of a segment. */
__attribute__((no_sanitize("address"))) STINTI_NEVER_INLINE bool
stinti_copy_loaded(const stinti_module_lister *lister STINTI_UNUSED, uintptr_t address, void *to,
                   size_t size) {
#ifdef STINTI_OS_LINUX
    for (size_t done = 0, part; lister->memory && done < size; done += part) {
        part = size - done < STINTI_SMALLEST_PAGE ? size - done : (size_t)STINTI_SMALLEST_PAGE;
        if (!stinti_memory_copy((stinti_memory_reader *)lister->memory, address + done, (char *)to + done,
                                part))
            return false;
    }
    if (lister->memory) return true;
#endif
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const volatile char *)address)[i];
    return true;
}

typedef struct {
    const stinti_module_lister *lister;
    uintptr_t base;
    char bytes[STINTI_CODE_SAMPLE];
} stinti_loaded_sample;

STINTI_LOCAL stinti_bytes stinti_sample_loaded(const void *source, const stinti_elf_segment *segment,
                                               size_t size) {
    stinti_loaded_sample *sample = (stinti_loaded_sample *)(uintptr_t)source;
    bool is_there = stinti_copy_loaded(sample->lister, sample->base + segment->address, sample->bytes, size);
    return stinti_bytes_at(sample->bytes, is_there ? size : 0);
}

/* `image` is readable, whatever has become of the module. */
STINTI_LOCAL int stinti_list_module(void *image, size_t size STINTI_UNUSED, void *context) {
    stinti_module_lister *lister = (stinti_module_lister *)context;
    const stinti_range extent = stinti_extent_of_module((const stinti_elf_module *)image);
    stinti_loaded_module module = {*(const stinti_elf_module *)image, extent.start,
                                   extent.start + extent.size, 0},
                         *added;
    stinti_bytes segments =
        stinti_bytes_at(module.image.segments, module.image.segment_count * sizeof(stinti_elf_segment));
    if (!extent.size || !module.image.path) return 0;
    stinti_loaded_sample sample;
    sample.lister = lister;
    sample.base = module.image.base;
    module.fingerprint = stinti_fingerprint(segments, stinti_sample_loaded, &sample);
    if (!module.fingerprint) return 0;
    module.image.path = stinti_copy_text(lister->arena, module.image.path, strlen(module.image.path));
    module.image.segments = (const stinti_elf_segment *)(const void *)stinti_copy_text(
        lister->arena, segments.data, segments.size);
    added = module.image.path && module.image.segments ? STINTI_APPEND(lister->arena, lister->modules) : NULL;
    if (added) *added = module;
    return !added;
}

static stinti_elf_module stinti_program_image STINTI_UNUSED = {0, "", NULL, 0};

STINTI_LOCAL int stinti_note_program(void *image, size_t size STINTI_UNUSED, void *context STINTI_UNUSED) {
    const stinti_elf_module *program = (const stinti_elf_module *)image;
    STINTI_POKE(stinti_program_image.base, program->base);
    STINTI_POKE(stinti_program_image.segment_count, program->segment_count);
    STINTI_STORE(stinti_program_image.segments, program->segments);
    return 1;
}

/* It takes the lock once: in our constructor, or in an earlier one that is instrumented. */
STINTI_LOCAL stinti_elf_module *stinti_find_program(void) {
    if (!STINTI_LOAD(stinti_program_image.segments)) stinti_libc_dl_iterate_phdr(stinti_note_program, NULL);
    return &stinti_program_image;
}

#ifdef STINTI_OS_LINUX

/* The public start of struct link_map, in glibc and musl. */
typedef struct {
    uintptr_t base, path, dynamic, next;
} stinti_link_map;

/* The program's own entry, through DT_DEBUG and struct r_debug; or NULL. */
STINTI_LOCAL const stinti_link_map *stinti_first_link(const stinti_elf_module *program) {
    const uintptr_t *entry = (const uintptr_t *)stinti_address_of_segment(program, STINTI_PT_DYNAMIC);
    for (; entry && entry[0]; entry += 2)
        if (entry[0] == STINTI_DT_DEBUG && entry[1]) return ((const stinti_link_map *const *)entry[1])[1];
    return NULL;
}

STINTI_LOCAL bool stinti_copy_loaded_path(stinti_memory_reader *memory, uintptr_t address, char *path) {
    memory->window_start = 1; /* what is in it may be out of date */
    for (size_t i = 0; i < STINTI_OS_PATH_SIZE; i++) {
        const unsigned char *byte = stinti_memory_view(memory, address + i);
        if (!byte) break;
        if (!(path[i] = (char)*byte)) return true;
    }
    return false;
}

/* Lists the module if its ELF header is at this address. */
STINTI_LOCAL bool stinti_list_link_at(stinti_module_lister *lister, const stinti_link_map *link,
                                      const char *path, uintptr_t address) {
    stinti_elf_header header;
    stinti_elf_segment segments[128];
    if (!stinti_copy_loaded(lister, address, &header, sizeof header) ||
        memcmp(header.identity, "\177ELF", 4) != 0 || header.segment_count > STINTI_COUNT_OF(segments) ||
        !stinti_copy_loaded(lister, address + header.segments_offset, segments,
                            header.segment_count * sizeof *segments))
        return false;
    stinti_elf_module image = {link->base, path, segments, header.segment_count};
    if (stinti_address_of_segment(&image, STINTI_PT_DYNAMIC) != link->dynamic) return false;
    stinti_list_module(&image, sizeof image, lister);
    return true;
}

STINTI_LOCAL void stinti_list_link(stinti_module_lister *lister, const stinti_link_map *link) {
    const uintptr_t page = STINTI_SMALLEST_PAGE, farthest = 256 << 20;
    char path[STINTI_OS_PATH_SIZE], byte;
    if (!stinti_copy_loaded_path((stinti_memory_reader *)lister->memory, link->path, path) ||
        stinti_list_link_at(lister, link, path, link->base))
        return;
    /* A library that was linked for a certain address does not start at its base. */
    for (uintptr_t at = link->dynamic & -page; at > link->base && link->dynamic - at < farthest; at -= page)
        if (!stinti_copy_loaded(lister, link->dynamic, &byte, 1) ||
            stinti_list_link_at(lister, link, path, at))
            return;
}

/* False if there is no list to follow. */
STINTI_LOCAL bool stinti_list_links(stinti_module_lister *lister, uintptr_t wanted) {
    enum { attempts = 8, most_links = 1 << 16 };
    stinti_elf_module *program = stinti_find_program();
    const stinti_link_map *first = stinti_first_link(program);
    if (!first && stinti_address_of_segment(program, STINTI_PT_INTERP)) return false;
    stinti_list_module(program, sizeof *program, lister);
    if (!first || !lister->modules.count) return true;
    stinti_memory_reader memory;
    stinti_memory_open(&memory);
    lister->memory = &memory;
    /* An entry that is freed under us ends the list early. */
    bool is_found = false;
    for (int attempt = 0; attempt < attempts && !is_found; attempt++) {
        stinti_link_map link = {0, 0, 0, STINTI_PEEK(first->next)};
        lister->modules.count = 1;
        for (int i = 0;
             i < most_links && link.next && stinti_copy_loaded(lister, link.next, &link, sizeof link); i++)
            stinti_list_link(lister, &link);
        for (size_t i = 0; i < lister->modules.count; i++)
            is_found = is_found || stinti_module_holds(&lister->modules.items[i], wanted);
    }
    lister->memory = NULL;
    stinti_memory_close(&memory);
    return true;
}

#else

STINTI_LOCAL bool stinti_list_links(stinti_module_lister *lister STINTI_UNUSED,
                                    uintptr_t wanted STINTI_UNUSED) {
    return false;
}

#endif

/* The program is first. `wanted` is code that is running, so that its module at least stays. */
STINTI_LOCAL stinti_loaded_modules stinti_list_modules(stinti_arena *arena, uintptr_t wanted) {
    stinti_module_lister lister = {arena, {NULL, 0, 0}, NULL};
    if (!stinti_list_links(&lister, wanted)) stinti_libc_dl_iterate_phdr(stinti_list_module, &lister);
    return lister.modules;
}

#endif
