/* What the opt-in headers need beyond the contract: the dynamic linker, and the files behind its modules.
 * These may change errno. */
#ifndef STINTI_OS_LOADER_H
#define STINTI_OS_LOADER_H

#include "../base/hash.h"
#include "../elf/module.h"
#include "linker.h"
#include "mapping.h"

/* Writes the calling thread's folder, such as "/proc/4242/". The links in /proc/self are gone once the main
 * thread has left, and /proc/thread-self has no map_files. */
STINTI_LOCAL void stinti_os_put_thread_folder(stinti_buffer *out) {
    char task[64];
    bool is_known = !stinti_os_read_link("/proc/thread-self", task, sizeof task) && strrchr(task, '/');
    stinti_put(out, "/proc");
    stinti_put(out, is_known ? strrchr(task, '/') : "/self");
    stinti_put(out, "/");
}

enum { STINTI_OS_LINK_SIZE = 128 };

/* A link that leads to the program's file even after that is deleted. `room` holds STINTI_OS_LINK_SIZE bytes.
 * An emulator translates only /proc/self. */
STINTI_LOCAL const char *stinti_os_program_link(bool is_main_thread_there, char *room) {
    if (is_main_thread_there) return "/proc/self/exe";
    stinti_buffer link = stinti_buffer_on(room, STINTI_OS_LINK_SIZE, NULL, NULL);
    stinti_os_put_thread_folder(&link);
    stinti_put(&link, "exe");
    return stinti_buffer_text(&link);
}

/* Where the file is now that was loaded as `name`, and whose start is mapped at exactly this range. The
 * kernel knows that after a change of folder too, and adds " (deleted)" once the file is removed or replaced.
 * `room` holds STINTI_OS_PATH_SIZE bytes. */
STINTI_LOCAL const char *stinti_os_path_of(const char *name, stinti_range mapping, char *room) {
    if (mapping.start == (uintptr_t)stinti_os_vdso().data) return "[vdso]";
    if (!strncmp(name, "/proc/", 6) || !strncmp(name, "/dev/fd/", 8)) return name;
    char text[STINTI_OS_LINK_SIZE];
    stinti_buffer link = stinti_buffer_on(text, sizeof text, NULL, NULL);
    stinti_os_put_thread_folder(&link);
    stinti_put_mapping_link(&link, mapping);
    if (!stinti_os_read_link(stinti_buffer_text(&link), room, STINTI_OS_PATH_SIZE)) return room;
    return *name || stinti_os_read_link(stinti_os_program_link(true, NULL), room, STINTI_OS_PATH_SIZE) ? name
                                                                                                       : room;
}

/* Differs for another file or a rewritten one; 0 if there is none. */
STINTI_LOCAL uint64_t stinti_os_file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status)) return 0;
    return stinti_hash_word(stinti_hash_word((uint64_t)status.st_size, status.st_ino),
                            (uint64_t)status.st_mtime) |
           1;
}

/* Whether the code at this return address is Linux's way back from a signal handler. */
STINTI_LOCAL bool stinti_os_ends_signal_handler(uintptr_t address) {
#ifdef __aarch64__
    static const char code[] = "\x68\x11\x80\xd2\x01\x00\x00\xd4"; /* mov x8, #139; svc #0 */
#else
    static const char code[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"; /* mov $15, %rax; syscall */
#endif
    /* The next page may not be mapped. */
    return address % 4096 + sizeof code <= 4097 && !memcmp((const void *)address, code, sizeof code - 1);
}

/* Weak, so that no program needs a C++ library: NULL where it was linked without one. */
static char *stinti_linked_demangler(const char *symbol, char *buffer, size_t *size, int *status)
    __attribute__((weakref("__cxa_demangle"), unused));

#endif
