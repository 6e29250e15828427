/* Looks through the dynamic symbol names of a process's executable and libraries, once for each file. */
#include "program.h"

#include "../../processes/names.h"
#include "proc.h"

#include <stint/elf/file.h>

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_SIZE = 1024 };

static const struct {
    const char *prefix;
    unsigned trait;
} signs[] = {{"__asan_", PROGRAM_SANITIZED},   {"__lsan_", PROGRAM_SANITIZED},
             {"__hwasan_", PROGRAM_SANITIZED}, {"libasan.", PROGRAM_SANITIZED},
             {"liblsan.", PROGRAM_SANITIZED},  {"dlvsym", PROGRAM_SANITIZED}, /* linked in, and hidden */
             {"ptrace", PROGRAM_DEBUGS},       {"execv", PROGRAM_EXECS},
             {"execl", PROGRAM_EXECS},         {"fexecve", PROGRAM_EXECS},
             {"epoll_wait", PROGRAM_WAITS},    {"epoll_pwait", PROGRAM_WAITS},
             {"sigtimedwait", PROGRAM_WAITS},  {"sigwaitinfo", PROGRAM_WAITS},
             {"semop", PROGRAM_WAITS},         {"semtimedop", PROGRAM_WAITS}};

static bool starts_with(const char *text, const char *prefix) {
    return *text == *prefix && !strncmp(text, prefix, strlen(prefix));
}

/* The table has the names of the libraries that the file needs, too. */
static unsigned traits_of_names(stinti_bytes names) {
    if (!names.size) return PROGRAM_OPAQUE;
    unsigned traits = 0;
    for (const char *name = names.data; name < names.data + names.size; name += strlen(name) + 1)
        for (size_t i = 0; i < STINTI_COUNT_OF(signs); i++)
            if (starts_with(name, signs[i].prefix)) traits |= signs[i].trait;
    return traits;
}

static unsigned traits_of_file(int process, const char *path, size_t size) {
    int file = openat(process, path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return PROGRAM_OPAQUE;
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (contents == MAP_FAILED) return PROGRAM_OPAQUE;
    stinti_elf elf = stinti_elf_open(stinti_bytes_at(contents, size));
    unsigned traits = traits_of_names(stinti_elf_find_symbols(&elf, STINTI_SHT_DYNSYM).names);
    munmap(contents, size);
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
    if (cache[slot].key != key)
        cache[slot].traits = traits_of_file(process, moved ? "exe" : path, (size_t)file.st_size);
    cache[slot].key = key;
    return cache[slot].traits;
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
        unsigned found = 0;
        if (starts_with(name, "libc.so") || starts_with(name, "libc-2.") || starts_with(name, "ld-musl-"))
            has_libc = true; /* it defines what the others are searched for */
        else
            found = cached_traits(process, path, strtoull(inode, NULL, 10));
        /* Clang's library waits only to watch folders for editors. */
        traits |= starts_with(name, "libclang") ? found & ~(unsigned)PROGRAM_WAITS : found;
        if (role_of_program(name) == ROLE_COMPILER) traits |= PROGRAM_COMPILES;
    }
    free(line);
    fclose(maps);
    return has_libc ? traits : traits | PROGRAM_OPAQUE;
}
