/* Finds how much memory a build may use, from /proc/meminfo and the limits of cgroups v1 and v2. */
#include "../watch.h"
#include "proc.h"

#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>

static bool has_word(const char *list, const char *word) {
    return hasmntopt(&(struct mntent){.mnt_opts = (char *)list}, word);
}

static FILE *open_under(const char *root, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", root, name);
    return fopen(path, "re");
}

/* Lines of /proc/self/cgroup read "4:memory:/path" for v1 and "0::/path" for v2. */
static bool find_own_group(const char *root, bool unified, char group[PATH_MAX]) {
    FILE *file = open_under(root, "/proc/self/cgroup");
    if (!file) return false;
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        found = path && (unified ? !*controllers : has_word(controllers, "memory"));
        if (found) snprintf(group, PATH_MAX, "%s", path);
    }
    fclose(file);
    return found;
}

/* The kernel writes a space in a mount's path as \040. */
static void unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(escaped ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0') : *from);
        from += escaped ? 4 : 1;
    }
    *to = '\0';
}

static int64_t lower_by_file(int64_t limit, const char *folder, const char *name) {
    char path[2 * PATH_MAX], text[32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int64_t value = read_text(AT_FDCWD, path, text, sizeof text) ? stinti_number_after(text, "", 1) : -1;
    return value > 0 ? stinti_min(limit, value) : limit; /* "max" is no number */
}

/* The limit of any group above ours binds too. A container sees only the groups below `mounted`. */
static int64_t limit_in_mount(const char *root, const char *mounted, const char *place, bool unified) {
    char group[PATH_MAX], folder[PATH_MAX];
    size_t hidden = strcmp(mounted, "/") ? strlen(mounted) : 0;
    int64_t limit = INT64_MAX;
    if (!find_own_group(root, unified, group) || strncmp(group, mounted, hidden) != 0) return limit;
    if (snprintf(folder, sizeof folder, "%s%s%s", root, place, group + hidden) >= PATH_MAX) return limit;
    for (char *below = folder + strlen(root) + strlen(place), *slash = below; slash;) {
        limit = lower_by_file(limit, folder, unified ? "memory.max" : "memory.limit_in_bytes");
        if (unified) limit = lower_by_file(limit, folder, "memory.high");
        if ((slash = strrchr(below, '/'))) *slash = '\0';
    }
    return limit;
}

/* Lines of mountinfo read "ID PARENT DEVICE MOUNTED PLACE ... - TYPE SOURCE OPTIONS". */
static int64_t cgroup_limit(const char *root) {
    int64_t limit = INT64_MAX;
    FILE *file = open_under(root, "/proc/self/mountinfo");
    if (!file) return limit;
    char *line = NULL, mounted[4096], place[4096], type[16], options[256];
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        const char *tail = strstr(line, " - cgroup");
        if (!tail || sscanf(line, "%*s %*s %*s %4095s %4095s", mounted, place) != 2 ||
            sscanf(tail, " - %15s %*s %255s", type, options) != 2)
            continue;
        bool unified = !strcmp(type, "cgroup2");
        if (!unified && !has_word(options, "memory")) continue;
        unescape(mounted);
        unescape(place);
        limit = stinti_min(limit, limit_in_mount(root, mounted, place, unified));
    }
    free(line);
    fclose(file);
    return limit;
}

int64_t find_memory_limit(const char *root, limit_source *source) {
    char path[PATH_MAX], text[512];
    snprintf(path, sizeof path, "%s/proc/meminfo", root);
    int64_t available = read_text(AT_FDCWD, path, text, sizeof text)
                            ? stinti_number_after(text, "MemAvailable:", 1024)
                            : STINT_UNAVAILABLE;
    int64_t limit = cgroup_limit(root);
    *source = limit < available ? LIMIT_CGROUP : LIMIT_AVAILABLE;
    return stinti_min(limit, available);
}
