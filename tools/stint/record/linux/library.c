/* Finds the library from the command's own place, and gives it a name that LD_PRELOAD can hold. */
#include "../library.h"

#include "../../common/message.h"

#include <stint/base/hash.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_library(const char *name, char found[PATH_MAX]) {
    static const char *const places[] = {"../lib/stint", INSTALLED_LIBRARIES}; /* in a build, and installed */
    char folder[PATH_MAX], path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", folder)) {
        complain("cannot find %s: /proc/self/exe: %s", name, strerror(errno));
        return false;
    }
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < STINTI_COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%s/%s/%s", folder, places[i], name);
        if (realpath(path, found) && !access(found, R_OK)) return true;
    }
    complain("cannot read %s, which is installed with the command: %s", path, strerror(errno));
    return false;
}

/* The loader splits the list at spaces and colons, and expands $LIB. The link stays, because a daemon may
 * start programs long after the command has ended. Its folder must be ours alone: this is code to run. */
static bool link_under_plain_name(char path[PATH_MAX]) {
    char link[100], target[PATH_MAX] = "";
    struct stat folder;
    int length = snprintf(link, sizeof link, "/tmp/stint-%ju", (uintmax_t)geteuid());
    if (!mkdir(link, 0755)) chmod(link, 0755);
    bool is_ours = !lstat(link, &folder) && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
                   !(folder.st_mode & (S_IWGRP | S_IWOTH));
    snprintf(link + length, sizeof link - (size_t)length, "/%016" PRIx64 ".so",
             stinti_hash_text(0, path, strlen(path)));
    if (is_ours &&
        (!symlink(path, link) || (readlink(link, target, sizeof target - 1) > 0 && !strcmp(target, path)))) {
        snprintf(path, PATH_MAX, "%s", link);
        return true;
    }
    complain("LD_PRELOAD cannot hold the path %s, and the link %s cannot be made: %s", path, link,
             is_ours ? strerror(errno) : "its folder is not this user's alone");
    return false;
}

bool preload_library(bool without_heap) {
    char path[PATH_MAX], *list;
    if (!find_library(without_heap ? "libstint-record-no-heap.so" : "libstint-record.so", path) ||
        (strpbrk(path, " \t\n:$") && !link_under_plain_name(path)))
        return false;
    const char *theirs = getenv("LD_PRELOAD");
    bool is_set = asprintf(&list, "%s%s%s", path, theirs ? ":" : "", theirs ? theirs : "") >= 0;
    if (is_set) {
        is_set = !setenv("LD_PRELOAD", list, true);
        free(list);
    }
    if (!is_set) complain("out of memory");
    return is_set;
}
