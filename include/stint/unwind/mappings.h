/* Asks /proc what is mapped at an address, with a small buffer and no lock of the process's. */
#ifndef STINTI_UNWIND_MAPPINGS_H
#define STINTI_UNWIND_MAPPINGS_H

#include "../os/mapping.h"
#include "memory.h"

typedef struct {
    stinti_range range;
    uint64_t offset;    /* in its file */
    stinti_range first; /* a mapping of the same file's first page, or an empty range */
    bool is_executable;
} stinti_mapping;

typedef struct {
    long descriptor, at, size;
    char last; /* 0 at the end */
    char text[512];
} stinti_maps_reader;

STINTI_INLINE char stinti_maps_next(stinti_maps_reader *reader) {
    if (reader->at >= reader->size) {
        long size = STINTI_SYSCALL(SYS_read, reader->descriptor, reader->text, sizeof reader->text);
        reader->size = stinti_count_io(stinti_note_filled(reader->text, size), false);
        reader->at = 0;
    }
    reader->last = 0;
    if (reader->size > 0) reader->last = reader->text[reader->at++];
    return reader->last;
}

/* Reads hexadecimal digits and the character after them. */
STINTI_LOCAL uint64_t stinti_maps_number(stinti_maps_reader *reader) {
    for (uint64_t value = 0;;) {
        char digit = stinti_maps_next(reader);
        if (digit >= '0' && digit <= '9')
            value = value << 4 | (uint64_t)(digit - '0');
        else if (digit >= 'a' && digit <= 'f')
            value = value << 4 | (uint64_t)(digit - 'a' + 10);
        else
            return value;
    }
}

/* Reads the rest of the line, into `path` unless that is NULL. */
STINTI_LOCAL void stinti_maps_path(stinti_maps_reader *reader, char *path) {
    size_t length = 0;
    for (; reader->last && reader->last != '\n'; stinti_maps_next(reader))
        if (path && (length || reader->last != ' ') && length < STINTI_OS_PATH_SIZE - 1)
            path[length++] = reader->last;
    if (path) path[length] = '\0';
}

/* A line is "start-end rwxp offset major:minor inode path". `path` is NULL or holds STINTI_OS_PATH_SIZE
 * bytes. */
STINTI_LOCAL bool stinti_maps_search(stinti_maps_reader *reader, uintptr_t address, stinti_mapping *mapping,
                                     char *path) {
    stinti_range first = {0, 0};
    for (uint64_t first_file = 0;; stinti_maps_path(reader, NULL)) {
        mapping->range.start = stinti_maps_number(reader);
        mapping->range.size = stinti_maps_number(reader) - mapping->range.start;
        if (!reader->last || mapping->range.start > address) return false;
        mapping->is_executable = false;
        while (stinti_maps_next(reader) > ' ') mapping->is_executable |= reader->last == 'x';
        mapping->offset = stinti_maps_number(reader);
        uint64_t file = 0;
        for (int i = 0; i < 3; i++) file = stinti_hash_word(file, stinti_maps_number(reader));
        if (file && !mapping->offset) {
            first = mapping->range;
            first_file = file;
        }
        if (!stinti_range_has(mapping->range, address)) continue;
        if (!file || file != first_file) first.size = 0;
        mapping->first = first;
        stinti_maps_path(reader, path);
        return true;
    }
}

/* Gives 0, ENXIO where nothing is mapped, or why /proc cannot be read. */
STINTI_NEVER_INLINE int stinti_find_mapping(uintptr_t address, stinti_mapping *mapping, char *path) {
    /* The first is empty once the main thread has left, but is the only one that emulators translate. */
    static const char *const paths[] = {"/proc/self/maps", "/proc/thread-self/maps"};
    for (size_t i = 0; i < STINTI_COUNT_OF(paths); i++) {
        stinti_maps_reader reader;
        reader.at = reader.size = 0;
        if ((reader.descriptor = stinti_open_path(paths[i], 0)) < 0)
            return stinti_error_of(reader.descriptor);
        bool has_lines = stinti_maps_next(&reader);
        reader.at = 0;
        bool is_found = has_lines && stinti_maps_search(&reader, address, mapping, path);
        stinti_os_close((int)reader.descriptor);
        if (has_lines) return is_found ? 0 : ENXIO;
    }
    return EIO;
}

/* Gives the length of the name of the file that is mapped at exactly this range, or 0. A long name is cut.
 * Far quicker than a search. */
STINTI_LOCAL size_t stinti_read_mapped_name(stinti_range range, char *name, size_t size) {
    char text[64];
    stinti_buffer path = stinti_buffer_on(text, sizeof text, NULL, NULL);
    stinti_put(&path, "/proc/self/");
    stinti_put_mapping_link(&path, range);
    const char *link = stinti_buffer_text(&path);
    long length =
        stinti_note_filled(name, STINTI_SYSCALL(SYS_readlinkat, STINTI_AT_FDCWD, link, name, size - 1));
    if (length < 0) length = 0;
    name[length] = '\0';
    return (size_t)length;
}

#endif
