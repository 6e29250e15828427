/* Puts a report in a file. A reader, or a kill at any moment, finds the old file or the new one, whole. */
#ifndef STINTI_RUNTIME_FILES_H
#define STINTI_RUNTIME_FILES_H

#include "../format/number.h"
#include "../os/lock.h"

/* Writes the whole report to a descriptor, and gives 0 or an errno value. */
typedef int (*stinti_author)(int descriptor, const void *context);

static struct {
    stinti_lock lock; /* so that a checkpoint that was under way cannot replace the last report */
    bool is_closed;
    uint32_t drafts;
} stinti_files STINTI_UNUSED;

STINTI_INLINE size_t stinti_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Follows symbolic links, so that it is their target that gets replaced. */
STINTI_LOCAL int stinti_follow_links(char *path, char *scratch, stinti_os_file_kind *kind,
                                     unsigned *permissions) {
    for (int links = 0; (*kind = stinti_os_look_at(path, permissions)) == STINTI_OS_LINK; links++) {
        /* These stand for open descriptors, which a new file would not reach. */
        if (!strncmp(path, "/dev/", 5) || !strncmp(path, "/proc/", 6)) return 0;
        int error = links < 40 ? stinti_os_read_link(path, scratch, STINTI_OS_PATH_SIZE) : ELOOP;
        if (error) return error;
        size_t folder = scratch[0] == '/' ? 0 : stinti_folder_length(path), length = strlen(scratch) + 1;
        if (folder + length > STINTI_OS_PATH_SIZE) return ENAMETOOLONG;
        memcpy(path + folder, scratch, length);
    }
    return 0;
}

STINTI_LOCAL int stinti_close_after(int descriptor, int error) {
    int closing = stinti_os_close(descriptor);
    return error ? error : closing;
}

/* Replaces `path`, which has room for STINTI_OS_PATH_SIZE bytes. */
STINTI_NEVER_INLINE int stinti_replace_file(char *path, bool is_checkpoint, stinti_author author,
                                            const void *context) {
    char bytes[STINTI_OS_PATH_SIZE + 64];
    stinti_buffer draft = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_os_file_kind kind;
    unsigned permissions = 0;
    int descriptor, error = stinti_follow_links(path, bytes, &kind, &permissions);
    if (error) return error;
    if (kind == STINTI_OS_LINK || kind == STINTI_OS_SPECIAL) {
        if (is_checkpoint || (error = stinti_os_open(path, STINTI_OS_APPEND, &descriptor))) return error;
        return stinti_close_after(descriptor, author(descriptor, context));
    }
    stinti_put_bytes(&draft, path, stinti_folder_length(path));
    stinti_put_char(&draft, '.');
    /* Where it can, the draft gets a name only when it is whole. */
    bool is_unnamed = !stinti_os_open(stinti_buffer_text(&draft), STINTI_OS_UNNAMED, &descriptor);
    stinti_put_phrase(&draft, "stint-$n-", stinti_os_pid(), 0);
    stinti_put_phrase(&draft, "$n-$n.tmp", stinti_os_now() % 1000000000, STINTI_ADD(stinti_files.drafts, 1));
    const char *name = stinti_buffer_text(&draft);
    for (;; is_unnamed = false) {
        if (!is_unnamed && (error = stinti_os_open(name, STINTI_OS_CREATE, &descriptor))) return error;
        if (kind == STINTI_OS_REGULAR) stinti_os_set_permissions(descriptor, permissions);
        error = author(descriptor, context);
        bool is_locked = is_checkpoint && stinti_lock_take(&stinti_files.lock, STINTI_PATIENTLY);
        bool is_wanted = !error && (!is_checkpoint || (is_locked && !STINTI_LOAD(stinti_files.is_closed)));
        bool is_named = !is_unnamed || (is_wanted && !stinti_os_link(descriptor, name));
        error = stinti_close_after(descriptor, error);
        if (is_named && is_wanted && !error) error = stinti_os_rename(name, path);
        if (is_named && (!is_wanted || error)) stinti_os_remove(name);
        if (is_locked) stinti_lock_release(&stinti_files.lock);
        if (is_named || !is_wanted) return error;
    }
}

/* No checkpoint replaces a file after this. */
STINTI_LOCAL void stinti_end_checkpoints(void) {
    STINTI_STORE(stinti_files.is_closed, true);
    if (stinti_lock_take(&stinti_files.lock, STINTI_PATIENTLY)) stinti_lock_release(&stinti_files.lock);
}

#endif
