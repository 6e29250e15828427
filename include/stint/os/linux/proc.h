/* Reading /proc. A descriptor that is kept open is six times cheaper, but the program may close it at any
 * time and open something else under its number, so it is never believed or closed unchecked. */
#ifndef STINTI_OS_LINUX_PROC_H
#define STINTI_OS_LINUX_PROC_H

#include "files.h"

/* A descriptor in the low half and its file's identity in the high, so that threads swap both at once. */
typedef uint64_t stinti_kept_file;

STINTI_INLINE int stinti_kept_descriptor(stinti_kept_file file) { return (int)(uint32_t)file; }

STINTI_INLINE stinti_kept_file stinti_identify(long descriptor) {
    uint64_t inode = stinti_identify_inode(descriptor);
    return inode ? inode << 32 | (uint32_t)descriptor : 0;
}

STINTI_INLINE bool stinti_is_still_kept(stinti_kept_file file) {
    return file && stinti_identify(stinti_kept_descriptor(file)) == file;
}

STINTI_LOCAL void stinti_forget_kept(stinti_kept_file *kept, stinti_kept_file file) {
    if (STINTI_SWAP_IF(*kept, file, 0) && stinti_is_still_kept(file))
        stinti_os_close(stinti_kept_descriptor(file));
}

/* Reads a file about this process until `parse` accepts it. Once the main thread has left, /proc/self speaks
 * of a process without memory, and only /proc/thread-self is right. */
STINTI_NEVER_INLINE int stinti_read_kept(stinti_kept_file *kept, const char *const paths[2],
                                         bool (*parse)(const char *text, void *result), void *result) {
    char text[4096];
    stinti_kept_file file = STINTI_LOAD(*kept);
    if (stinti_is_still_kept(file) &&
        stinti_read_start(stinti_kept_descriptor(file), text, sizeof text) > 0 && parse(text, result))
        return 0;
    stinti_forget_kept(kept, file);
    int error = 0;
    for (int i = 0; i < 2; i++) {
        long descriptor = stinti_open_path(paths[i], 0);
        long length = descriptor < 0 ? descriptor : stinti_read_start(descriptor, text, sizeof text);
        error = length < 0 ? (int)-length : parse(text, result) ? 0 : EINVAL;
        stinti_kept_file none = 0;
        if (descriptor >= 0 &&
            (error || !(file = stinti_identify(descriptor)) || !STINTI_SWAP_IF(*kept, none, file)))
            stinti_os_close((int)descriptor);
        if (!error) break;
    }
    return error;
}

/* Reads a decimal number after any blanks and moves past it; gives -1 where there is none. */
STINTI_INLINE int64_t stinti_take_number(const char **cursor) {
    const char *at = *cursor, *first;
    uint64_t value = 0;
    while (*at == ' ' || *at == '\t') at++;
    for (first = at; *at >= '0' && *at <= '9'; at++) value = value * 10 + (uint64_t)(*at - '0');
    *cursor = at;
    return at == first || at - first > 18 ? -1 : (int64_t)value;
}

STINTI_NEVER_INLINE int64_t stinti_number_after(const char *text, const char *key, int64_t unit) {
    const char *at = strstr(text, key);
    if (!at) return STINT_UNAVAILABLE;
    at += strlen(key);
    int64_t value = stinti_take_number(&at);
    return value < 0 ? STINT_UNAVAILABLE : value * unit;
}

#endif
