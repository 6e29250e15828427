#include "builds.h"

#include "../common/message.h"
#include "../common/pages.h"

#include <stint/weights/names.h>

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *path;
    stinti_bytes build_id;
} listed_file;

/* nftw passes no context. */
static struct {
    stinti_arena arena;
    STINTI_LIST(listed_file) files;
} listed;

static int list_file(const char *path, const struct stat *status STINTI_UNUSED, int type,
                     struct FTW *place STINTI_UNUSED) {
    if (type != FTW_F && type != FTW_SL) return 0;
    stinti_elf elf = stinti_map_elf(path);
    stinti_bytes id = stinti_elf_build_id(&elf);
    const listed_file file = {id.size ? stinti_copy_text(&listed.arena, path, strlen(path)) : NULL,
                              {id.size ? stinti_copy_text(&listed.arena, id.data, id.size) : NULL, id.size}};
    listed_file *added = file.path && file.build_id.data ? STINTI_APPEND(&listed.arena, listed.files) : NULL;
    if (added) *added = file;
    stinti_close_elf(&elf);
    return listed.arena.exhausted ? -1 : 0;
}

bool add_symbol_folder(const char *folder) {
    enum { DESCRIPTORS = 16 };
    if (!listed.arena.pages) listed.arena = stinti_arena_on(&system_pages);
    /* Links to folders are not followed, but for this one. */
    char *path = realpath(folder, NULL);
    size_t before = listed.files.count;
    bool is_read = path && !access(path, R_OK) && !nftw(path, list_file, DESCRIPTORS, FTW_PHYS);
    if (!is_read) complain("cannot read --symbols %s: %s", folder, strerror(errno));
    if (is_read && listed.files.count == before)
        complain("--symbols %s has no ELF file with a build id", folder);
    free(path);
    return is_read;
}

bool has_symbol_folders(void) { return listed.arena.pages; }

static bool try_file(const char *path, stinti_bytes id, elf_test *passes, stinti_elf *elf) {
    if (stinti_open_build(path, id, elf) == STINTI_FILE_FOUND && passes(elf)) return true;
    stinti_close_elf(elf);
    return false;
}

/* The places are those of debuginfod-client-config(7). */
static bool try_caches(const char *digits, stinti_bytes id, elf_test *passes, char *found, stinti_elf *elf) {
    static const char *const caches[][2] = {{"DEBUGINFOD_CACHE_PATH", ""},
                                            {"HOME", "/.debuginfod_client_cache"},
                                            {"XDG_CACHE_HOME", "/debuginfod_client"},
                                            {"HOME", "/.cache/debuginfod_client"}};
    for (size_t i = 0; i < STINTI_COUNT_OF(caches); i++) {
        const char *root = getenv(caches[i][0]);
        if (!root) continue;
        STINTI_EACH_ITEM (name, "debuginfo\0executable\0") {
            snprintf(found, STINTI_OS_PATH_SIZE, "%s%s/%s/%s", root, caches[i][1], digits, name);
            if (try_file(found, id, passes, elf)) return true;
        }
    }
    return false;
}

stinti_elf find_build(stinti_stacks_module module, elf_test *passes, char found[STINTI_OS_PATH_SIZE],
                      stinti_file_status *status) {
    char bytes[STINTI_LONGEST_LOGGED_BUILD_ID];
    stinti_bytes id = stinti_decode_build_id(module.build_id, bytes);
    stinti_elf own;
    *status = stinti_open_build(module.path, id, &own);
    snprintf(found, STINTI_OS_PATH_SIZE, "%s", module.path);
    if (passes(&own)) return own;
    stinti_elf elf = stinti_open_debug_file(module.path, &own, id, found);
    stinti_close_elf(&own);
    if (passes(&elf)) return elf;
    stinti_close_elf(&elf);
    for (size_t i = 0; i < listed.files.count; i++) {
        if (!stinti_same_bytes(listed.files.items[i].build_id, id)) continue;
        snprintf(found, STINTI_OS_PATH_SIZE, "%s", listed.files.items[i].path);
        if (try_file(found, id, passes, &elf)) return elf;
    }
    if (id.size) try_caches(module.build_id, id, passes, found, &elf);
    return elf;
}
