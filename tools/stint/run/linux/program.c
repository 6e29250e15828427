/* Looks through the dynamic symbol names of a process's executable and libraries, once for each file. */
#include "program.h"

#include "../names.h"
#include "proc.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_SIZE = 1024, LARGEST_NAME_TABLE = 64 << 20 };

static const struct {
    const char *prefix;
    unsigned trait;
} signs[] = {{"__asan_", PROGRAM_SANITIZED},   {"__lsan_", PROGRAM_SANITIZED},
             {"__hwasan_", PROGRAM_SANITIZED}, {"libasan.", PROGRAM_SANITIZED},
             {"liblsan.", PROGRAM_SANITIZED},  {"dlvsym", PROGRAM_SANITIZED}, /* linked in, and hidden */
             {"ptrace", PROGRAM_DEBUGS},       {"execv", PROGRAM_EXECS},
             {"execl", PROGRAM_EXECS},         {"fexecve", PROGRAM_EXECS}};

static bool read_at(int file, void *into, size_t size, uint64_t offset) {
    return pread(file, into, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, const ElfW(Ehdr) * header, size_t index, ElfW(Shdr) * section) {
    return index < header->e_shnum &&
           read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool find_name_table(int file, ElfW(Shdr) * table) {
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ehsize != sizeof header)
        return false;
    for (size_t i = 0; read_section(file, &header, i, table); i++)
        if (table->sh_type == SHT_DYNSYM) return read_section(file, &header, table->sh_link, table);
    return false;
}

static unsigned traits_of_file(int process, const char *path) {
    ElfW(Shdr) table;
    int file = openat(process, path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return PROGRAM_OPAQUE;
    bool found = find_name_table(file, &table) && table.sh_size < LARGEST_NAME_TABLE;
    char *names = found ? calloc(table.sh_size + 1, 1) : NULL;
    unsigned traits = PROGRAM_OPAQUE;
    if (names && read_at(file, names, table.sh_size, table.sh_offset)) {
        traits = 0;
        for (const char *name = names; name < names + table.sh_size; name += strlen(name) + 1)
            for (size_t i = 0; i < STINTI_COUNT_OF(signs); i++)
                if (*name == *signs[i].prefix && !strncmp(name, signs[i].prefix, strlen(signs[i].prefix)))
                    traits |= signs[i].trait;
    }
    free(names);
    close(file);
    return traits;
}

static bool leads_to(int process, const char *path, uint64_t inode, struct stat *file) {
    return !fstatat(process, path, file, 0) && file->st_ino == inode && S_ISREG(file->st_mode);
}

/* The path may by now lead to another file than the one that is mapped, or to none. */
static unsigned cached_traits(int process, const char *path, uint64_t inode) {
    static struct {
        uint64_t key;
        unsigned traits;
    } cache[CACHE_SIZE];
    struct stat file;
    bool moved = !leads_to(process, path, inode, &file);
    if (moved && !leads_to(process, "exe", inode, &file)) return PROGRAM_OPAQUE;
    uint64_t changed = stinti_hash_word((uint64_t)file.st_ctim.tv_sec << 32, (uint64_t)file.st_ctim.tv_nsec);
    uint64_t key = stinti_hash_text(changed + inode, path, strlen(path));
    size_t slot = key % CACHE_SIZE;
    if (cache[slot].key != key) cache[slot].traits = traits_of_file(process, moved ? "exe" : path);
    cache[slot].key = key;
    return cache[slot].traits;
}

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

/* Lines of maps read "RANGE PERMISSIONS OFFSET DEVICE INODE PATH". */
unsigned inspect_program(int process) {
    FILE *maps = open_stream(process, "maps");
    if (!maps) return PROGRAM_OPAQUE;
    unsigned traits = 0;
    bool has_libc = false; /* preloaded libraries are mapped before it */
    char *line = NULL, permissions[8], inode[24];
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *path = strchr(line, '/');
        if (!path || sscanf(line, "%*s %7s %*s %*s %23s", permissions, inode) != 2 ||
            !strchr(permissions, 'x'))
            continue;
        path[strcspn(path, "\n")] = '\0';
        const char *name = strrchr(path, '/') + 1;
        if (starts_with(name, "libc.so") || starts_with(name, "libc-2.") || starts_with(name, "ld-musl-"))
            has_libc = true; /* it defines what the others are searched for */
        else
            traits |= cached_traits(process, path, strtoull(inode, NULL, 10));
        if (role_of_program(name) == ROLE_COMPILER) traits |= PROGRAM_COMPILES;
    }
    free(line);
    fclose(maps);
    return has_libc ? traits : traits | PROGRAM_OPAQUE;
}
