/* Where a function without a symbol starts. Stripping leaves the unwind tables, which list every function. */
#ifndef STINTI_SYMBOLS_EXTENTS_H
#define STINTI_SYMBOLS_EXTENTS_H

#include "../elf/file.h"

/* The beginning of an entry of .eh_frame, in the encoding that compilers use for all but huge programs. */
typedef struct {
    uint32_t length, parent; /* `parent` is 0 in an entry that describes no function */
    int32_t start;           /* from this field */
    uint32_t size;
} stinti_frame_entry;

STINTI_INLINE uint64_t stinti_start_of_entry(const stinti_frame_entry *entry, uint64_t entry_address) {
    return entry_address + offsetof(stinti_frame_entry, start) + (uint64_t)(int64_t)entry->start;
}

/* In .eh_frame_hdr, the last entry whose function does not start after `address`; or 0. */
STINTI_LOCAL uint64_t stinti_search_frame_index(stinti_bytes index, uint64_t index_address,
                                                uint64_t address) {
    struct {
        int32_t start, entry; /* from the index */
    } row;
    const size_t header_size = 12;
    stinti_bytes rows = stinti_slice(index, header_size, index.size - header_size);
    if (!rows.size || memcmp(index.data, "\1\x1b\3\x3b", 4) != 0) return 0;
    uint64_t found = 0;
    for (size_t low = 0, high = rows.size / sizeof row; low < high;) {
        size_t middle = low + (high - low) / 2;
        stinti_read_record(rows, middle, &row, sizeof row);
        if (index_address + (uint64_t)(int64_t)row.start > address) {
            high = middle;
        } else {
            low = middle + 1;
            found = index_address + (uint64_t)(int64_t)row.entry;
        }
    }
    return found;
}

/* `address` itself if the tables do not cover it. */
STINTI_LOCAL uint64_t stinti_start_of_function(const stinti_elf *elf, uint64_t address) {
    stinti_elf_segment index;
    stinti_elf_section section;
    uint64_t at = 0, end = 0;
    for (uint64_t i = 0; !end && stinti_elf_read_segment(elf, i, &index); i++) {
        if (index.type != STINTI_PT_GNU_EH_FRAME) continue;
        at = stinti_search_frame_index(stinti_slice(elf->bytes, index.offset, index.file_size), index.address,
                                       address);
        end = at + 1;
    }
    /* gcc gives a static program no index. */
    if (!end && stinti_elf_find_section(elf, ".eh_frame", &section)) {
        at = section.address;
        end = at + section.size;
    }
    stinti_bytes entries = stinti_elf_loaded_at(elf, at);
    stinti_frame_entry entry;
    for (uint64_t offset = 0;
         at + offset < end &&
         stinti_read_record(stinti_slice(entries, offset, sizeof entry), 0, &entry, sizeof entry);
         offset += sizeof entry.length + entry.length) {
        uint64_t start = stinti_start_of_entry(&entry, at + offset);
        if (entry.length && entry.parent && address - start < entry.size) return start;
    }
    return address;
}

#endif
