#include "../obstacles.h"

#include "../../common/paths.h"

#include <stint/base/buffer.h>

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* As much of a script's first line as the kernel reads, and as many interpreters as it goes through. */
enum { LINE_ROOM = 256, MOST_INTERPRETERS = 4 };

#ifdef __GLIBC__
enum { IS_MUSL = false };
#else
enum { IS_MUSL = true };
#endif

/* The linker's name for the start of this module. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* The type and the name in the note that has a Go program's build id. */
static const char go_note[8] = {4, 0, 0, 0, 'G', 'o'};

static bool is_runnable(const char *path, struct stat *file) {
    return !stat(path, file) && S_ISREG(file->st_mode) && file->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

static bool search_path(const char *name, char path[PATH_MAX]) {
    struct stat file;
    const char *folder = getenv("PATH");
    if (!folder) folder = "/usr/local/bin:/bin:/usr/bin";
    for (size_t length; folder; folder = folder[length] ? folder + length + 1 : NULL) {
        stinti_buffer out = stinti_buffer_on(path, PATH_MAX, NULL, NULL);
        length = strcspn(folder, ":");
        stinti_put_bytes(&out, folder, length);
        stinti_put(&out, length ? "/" : "");
        stinti_put(&out, name);
        if (is_runnable(stinti_buffer_text(&out), &file)) return true;
    }
    return false;
}

static bool gains_privileges(const char *path, const struct stat *file) {
    return (file->st_mode & S_ISUID && file->st_uid != getuid()) ||
           (file->st_mode & S_ISGID && file->st_gid != getgid()) ||
           (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static obstacle judge_binary(int file, const char *path) {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return IS_GO_BETWEEN;
    if (memcmp(header.e_ident, own_header.e_ident, EI_VERSION) != 0 ||
        header.e_machine != own_header.e_machine)
        return IS_FOREIGN;
    bool is_loader = !strncmp(base_name(path), "ld-", 3) || !strncmp(base_name(path), "ld.so", 5);
    obstacle found = is_loader ? IS_GO_BETWEEN : IS_STATIC;
    for (size_t i = 0; i < header.e_phnum && found != IS_FOREIGN; i++) {
        char start[LINE_ROOM] = "";
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return NO_OBSTACLE;
        if ((segment.p_type != PT_INTERP && segment.p_type != PT_NOTE) ||
            pread(file, start, sizeof start - 1, (off_t)segment.p_offset) <= 0)
            continue;
        if (segment.p_type == PT_INTERP)
            found = !!strstr(start, "ld-musl") == IS_MUSL ? NO_OBSTACLE : IS_FOREIGN;
        else if (memmem(start, sizeof start, go_note, sizeof go_note))
            return IS_GO;
    }
    return found;
}

static obstacle judge(const char *path, int depth) {
    struct stat status;
    char line[LINE_ROOM] = "";
    if (!is_runnable(path, &status)) return IS_MISSING;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_script = file >= 0 && read(file, line, sizeof line - 1) > 2 && !strncmp(line, "#!", 2);
    obstacle found = file < 0 || is_script ? NO_OBSTACLE : judge_binary(file, path);
    if (file >= 0) close(file);
    if (!is_script) return !found && gains_privileges(path, &status) ? IS_PRIVILEGED : found;
    char *interpreter = line + 2 + strspn(line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return depth < MOST_INTERPRETERS ? judge(interpreter, depth + 1) : NO_OBSTACLE;
}

obstacle find_obstacle(const char *name, bool searches) {
    char path[PATH_MAX];
    searches = searches && !strchr(name, '/');
    if (searches && !search_path(name, path)) return IS_MISSING;
    return judge(searches ? path : name, 0);
}
