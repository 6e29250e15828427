/* The modules that have held code of this process. A record is never freed or reused for another file.
 *
 * What the program started with stays loaded, so its tables are read directly. Any other module can go at any
 * moment: it is read by checked copies, and each unwinding that meets it first compares its stamp. */
#ifndef STINTI_UNWIND_MODULES_H
#define STINTI_UNWIND_MODULES_H

#include "../elf/notes.h"
#include "../os/mapping.h"
#include "mappings.h"
#include "tables.h"

enum { STINTI_LONGEST_BUILD_ID = 64, STINTI_MOST_CODE_MODULES = 16384, STINTI_STAMPED_SIZE = 512 };

typedef struct stinti_code_module {
    bool is_permanent;
    bool is_gone;    /* when it was last looked for */
    uint32_t number; /* from 0, in the order of discovery */
    struct stinti_code_module *next;
    const char *path; /* as the kernel gives it, so it may be "[vdso]" or end in " (deleted)" */
    uintptr_t bias;   /* added to the file's addresses */
    size_t build_id_size;
    char build_id[STINTI_LONGEST_BUILD_ID];
    stinti_range segments, code;
    stinti_unwind_tables tables;
    stinti_range stamped, first_mapping;
    uint64_t stamp;
} stinti_code_module;

typedef struct {
    stinti_arena arena;
    stinti_code_module *newest;
    uint32_t count;
} stinti_code_modules;

/* glibc's since 2.35. It takes no lock. */
static int stinti_linked_find_object(void *address, void *result) __attribute__((weakref("_dl_find_object")));

STINTI_LOCAL bool stinti_copy_segment(stinti_memory_reader *memory, stinti_range table, size_t index,
                                      stinti_elf_segment *segment) {
    return index < table.size / sizeof *segment &&
           stinti_memory_read(memory, table.start + index * sizeof *segment, segment, sizeof *segment);
}

/* The readable segment that holds `address`, or an empty range. */
STINTI_LOCAL stinti_range stinti_segment_around(stinti_memory_reader *memory, stinti_range segments,
                                                uintptr_t bias, uintptr_t address) {
    stinti_elf_segment segment;
    for (size_t i = 0; stinti_copy_segment(memory, segments, i, &segment); i++) {
        stinti_range range = {bias + segment.address, segment.file_size};
        if (segment.type == STINTI_PT_LOAD && (segment.flags & STINTI_PF_R) &&
            stinti_range_has(range, address))
            return range;
    }
    stinti_range none = {0, 0};
    return none;
}

STINTI_NEVER_INLINE void stinti_take_build_id(stinti_memory_reader *memory, const stinti_elf_segment *segment,
                                              stinti_code_module *module) {
    char notes[STINTI_STAMPED_SIZE];
    uintptr_t start = module->bias + segment->address;
    size_t size = segment->file_size < sizeof notes ? segment->file_size : sizeof notes;
    if (!stinti_memory_read(memory, start, notes, size)) return;
    stinti_bytes id = stinti_elf_build_id_in(stinti_bytes_at(notes, size), segment->alignment);
    if (!id.size || id.size > sizeof module->build_id) return;
    memcpy(module->build_id, id.data, id.size);
    module->stamped.start = start + (size_t)(id.data - notes);
    module->stamped.size = module->build_id_size = id.size;
}

/* Fills in what the program headers say. The bias must be set. */
STINTI_LOCAL void stinti_describe_module(stinti_memory_reader *memory, stinti_range segments,
                                         stinti_code_module *module) {
    stinti_elf_segment segment;
    module->segments = segments;
    for (size_t i = 0; stinti_copy_segment(memory, segments, i, &segment); i++) {
        uintptr_t start = module->bias + segment.address;
        if (segment.type == STINTI_PT_LOAD && (segment.flags & STINTI_PF_X)) {
            if (!module->code.size) module->code.start = start;
            module->code.size = start + segment.memory_size - module->code.start;
        } else if (segment.type == STINTI_PT_NOTE) {
            stinti_take_build_id(memory, &segment, module);
        } else if (segment.type == STINTI_PT_GNU_EH_FRAME) {
            stinti_cursor header = {memory, stinti_segment_around(memory, segments, module->bias, start),
                                    start, false};
            uintptr_t frames = stinti_read_index(header, &module->tables);
            module->tables.frames = stinti_segment_around(memory, segments, module->bias, frames);
        }
    }
}

/* A hash of the build id; or, without one, of the headers and the file's name. 0 if nothing is there. */
STINTI_NEVER_INLINE uint64_t stinti_take_stamp(stinti_memory_reader *memory,
                                               const stinti_code_module *module) {
    char bytes[STINTI_STAMPED_SIZE];
    uint64_t name = 0;
    if (!module->build_id_size)
        name =
            stinti_hash_text(0, bytes, stinti_read_mapped_name(module->first_mapping, bytes, sizeof bytes));
    if (!stinti_memory_copy(memory, module->stamped.start, bytes, module->stamped.size)) return 0;
    return stinti_hash_text(name, bytes, module->stamped.size) | 1;
}

/* Whether it is still loaded, without a system call, for an address that the calling thread will return to:
 * what is loaded there cannot go meanwhile, so its first page can be read. False where that does not tell. */
STINTI_HOT bool stinti_is_running_module(const stinti_code_module *module, uintptr_t address) {
    uintptr_t object[16]; /* a dl_find_object, whose second word is the start of the mapping */
    return module->build_id_size && stinti_linked_find_object &&
           !stinti_linked_find_object((void *)address, object) && object[1] == module->first_mapping.start &&
           module->stamped.start + module->stamped.size - object[1] <= STINTI_SMALLEST_PAGE &&
           !memcmp((const void *)module->stamped.start, module->build_id, module->build_id_size);
}

STINTI_LOCAL bool stinti_is_still_loaded(stinti_memory_reader *memory, stinti_code_module *module) {
    if (module->is_permanent) return true;
    bool is_gone = stinti_take_stamp(memory, module) != module->stamp;
    if (is_gone != STINTI_PEEK(module->is_gone)) STINTI_POKE(module->is_gone, is_gone);
    return !is_gone;
}

/* Static programs, and whatever musl-gcc links, have no .eh_frame_hdr. Only the file says where .eh_frame is.
 * An index holds distances alone, so one that is made from the file fits the module as loaded. */
STINTI_NEVER_INLINE void stinti_index_from_file(stinti_arena *arena, stinti_memory_reader *memory,
                                                stinti_code_module *module) {
    int saved = errno;
    stinti_bytes file = stinti_os_map_file(module->path);
    stinti_elf elf = stinti_elf_open(file);
    stinti_elf_section section;
    stinti_elf_find_section(&elf, ".eh_frame", &section);
    stinti_bytes frames = stinti_elf_contents(&elf, &section);
    stinti_unwind_tables tables = {{(uintptr_t)frames.data, frames.size}, {0, 0}, 0};
    stinti_build_index(arena, &tables);
    tables.base = module->bias + section.address;
    tables.frames = stinti_segment_around(memory, module->segments, module->bias, tables.base);
    module->tables = tables;
    stinti_os_unmap_file(file);
    errno = saved;
}

/* Gives the record that equals `found`, which is added if it is new; or NULL. */
STINTI_LOCAL stinti_code_module *stinti_keep_module(stinti_code_modules *modules,
                                                    stinti_memory_reader *memory,
                                                    const stinti_code_module *found) {
    stinti_code_module *newest = STINTI_LOAD(modules->newest), *module = NULL;
    do {
        for (stinti_code_module *known = newest; known; known = known->next) {
            if (known->bias != found->bias || known->stamp != found->stamp ||
                strcmp(known->path, found->path) != 0)
                continue;
            STINTI_POKE(known->is_gone, false);
            return known;
        }
        if (!module) {
            if (STINTI_PEEK(modules->count) >= STINTI_MOST_CODE_MODULES) return NULL;
            if (!(module = STINTI_NEW(&modules->arena, stinti_code_module, 1))) return NULL;
            *module = *found;
            if (!(module->path = stinti_copy_text(&modules->arena, found->path, strlen(found->path))))
                return NULL;
            if (!module->tables.index.size) stinti_index_from_file(&modules->arena, memory, module);
            module->number = STINTI_ADD(modules->count, 1);
        }
        module->next = newest;
    } while (!STINTI_SWAP_IF(modules->newest, newest, module));
    return module;
}

/* Describes the module whose code is mapped at `address`, from the headers in its first page. */
STINTI_LOCAL bool stinti_describe_mapped_module(stinti_memory_reader *memory, const stinti_mapping *mapping,
                                                uintptr_t address, stinti_code_module *module) {
    stinti_elf_header header;
    stinti_elf_segment segment;
    if (!stinti_memory_read(memory, mapping->first.start, &header, sizeof header) ||
        memcmp(header.identity, "\177ELF\2", 5) != 0)
        return false;
    stinti_range segments = {mapping->first.start + header.segments_offset,
                             header.segment_count * sizeof segment};
    uint64_t offset = mapping->offset + (address - mapping->range.start);
    for (size_t i = 0; stinti_copy_segment(memory, segments, i, &segment); i++) {
        if (segment.type != STINTI_PT_LOAD || !(segment.flags & STINTI_PF_X) ||
            offset - segment.offset >= segment.file_size)
            continue;
        module->bias = address - (segment.address + offset - segment.offset);
        module->first_mapping = mapping->first;
        module->stamped.start = mapping->first.start;
        module->stamped.size = STINTI_STAMPED_SIZE;
        stinti_describe_module(memory, segments, module);
        module->stamp = stinti_take_stamp(memory, module);
        return module->stamp != 0;
    }
    return false;
}

/* `no_module` is set to a range around the address that need not be asked about again just now. */
STINTI_NEVER_INLINE stinti_code_module *stinti_discover_module(stinti_code_modules *modules,
                                                               stinti_memory_reader *memory,
                                                               uintptr_t address, stinti_range *no_module) {
    struct scratch { /* too large for a small stack */
        stinti_mapping mapping;
        stinti_code_module module;
        char path[STINTI_OS_PATH_SIZE];
    } *room = (struct scratch *)stinti_os_map(sizeof(struct scratch));
    if (!room) return NULL;
    stinti_code_module *module = NULL;
    if (!stinti_find_mapping(address, &room->mapping, room->path)) {
        unsigned refusals = memory->refusals;
        room->module.path = room->path;
        if (!room->mapping.is_executable || !room->mapping.first.size)
            *no_module = room->mapping.range;
        else if (stinti_describe_mapped_module(memory, &room->mapping, address, &room->module) &&
                 memory->refusals == refusals)
            module = stinti_keep_module(modules, memory, &room->module);
    }
    stinti_os_unmap(room, sizeof *room);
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
    uintptr_t object[16]; /* a dl_find_object */
    stinti_code_module *module = stinti_known_module_at(modules, memory, address);
    if (module || stinti_range_has(*no_module, address)) return module;
    /* Spares generated code a search of /proc. */
    if (stinti_linked_find_object && stinti_linked_find_object((void *)address, object)) return NULL;
    return stinti_discover_module(modules, memory, address, no_module);
}

#endif
