/* What tells one build of an ELF file from another, and where its debug information is. */
#ifndef STINTI_ELF_NOTES_H
#define STINTI_ELF_NOTES_H

#include "file.h"

typedef struct {
    stinti_bytes name, description; /* the name has its NUL */
    uint32_t type;
} stinti_elf_note;

/* Takes the first of `notes`, which are a segment or section with this alignment, in a file or as loaded. */
STINTI_LOCAL bool stinti_elf_next_note(stinti_bytes *notes, uint64_t alignment, stinti_elf_note *note) {
    struct {
        uint32_t name_size, description_size, type;
    } header;
    if (!stinti_read_record(*notes, 0, &header, sizeof header)) return false;
    uint64_t padding = alignment == 8 ? 7 : 3;
    uint64_t description = (sizeof header + header.name_size + padding) & ~padding;
    uint64_t end = (description + header.description_size + padding) & ~padding;
    note->type = header.type;
    note->name = stinti_slice(*notes, sizeof header, header.name_size);
    note->description = stinti_slice(*notes, description, header.description_size);
    *notes = stinti_slice(*notes, end, notes->size - end);
    return true;
}

/* Empty if these notes have none. */
STINTI_LOCAL stinti_bytes stinti_elf_build_id_in(stinti_bytes notes, uint64_t alignment) {
    const uint32_t build_id = 3; /* NT_GNU_BUILD_ID */
    for (stinti_elf_note note; stinti_elf_next_note(&notes, alignment, &note);)
        if (note.type == build_id && stinti_same_bytes(note.name, stinti_bytes_at("GNU", 4)))
            return note.description;
    return stinti_bytes_at(NULL, 0);
}

/* Sections come first: a debug file may keep segments that no longer say where its bytes are. */
STINTI_LOCAL stinti_bytes stinti_elf_build_id(const stinti_elf *elf) {
    stinti_bytes id = {NULL, 0};
    stinti_elf_section section;
    stinti_elf_segment segment;
    if (stinti_elf_find_section(elf, ".note.gnu.build-id", &section))
        id = stinti_elf_build_id_in(stinti_elf_contents(elf, &section), section.alignment);
    for (uint64_t i = 0; !id.size && stinti_elf_read_segment(elf, i, &segment); i++)
        if (segment.type == STINTI_PT_NOTE)
            id = stinti_elf_build_id_in(stinti_slice(elf->bytes, segment.offset, segment.file_size),
                                        segment.alignment);
    return id;
}

/* The name of the separate debug file, or NULL. `checksum` is that file's CRC-32. */
STINTI_LOCAL const char *stinti_elf_debug_link(const stinti_elf *elf, uint32_t *checksum) {
    stinti_bytes link = stinti_elf_section_named(elf, ".gnu_debuglink");
    const char *end = link.size ? (const char *)memchr(link.data, 0, link.size) : NULL;
    if (!end || end == link.data) return NULL;
    return stinti_read_record(link, (uint64_t)(end - link.data) / 4 + 1, checksum, 4) ? link.data : NULL;
}

#endif
