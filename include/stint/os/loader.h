/* What <stint/calls.h> needs beyond the contract: the loaded ELF modules and their files.
 * These may change errno. */
#ifndef STINTI_OS_LOADER_H
#define STINTI_OS_LOADER_H

#include "../base/hash.h"
#include "linker.h"
#include "os.h"

#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The start of dl_phdr_info. */
typedef struct {
    uintptr_t base;
    const char *path; /* the program's may be empty */
    const Elf64_Phdr *segments;
    uint16_t segment_count;
} stinti_os_module;

typedef struct {
    const char *bytes;
    size_t size;
} stinti_os_image;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* `visit` gets a stinti_os_module, the program's first. */
int stinti_os_each_module(int (*visit)(void *, size_t, void *), void *context) __asm__("dl_iterate_phdr");
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* Strict C hides it. */
#ifdef O_CLOEXEC
#define STINTI_OS_CLOSE_ON_EXEC O_CLOEXEC
#else
#define STINTI_OS_CLOSE_ON_EXEC 02000000
#endif

/* Where a module's file is now. The kernel knows that after a change of folder too, and adds " (deleted)"
 * once the file is removed or replaced. `room` holds STINTI_OS_PATH_SIZE bytes. */
STINTI_LOCAL const char *stinti_os_path_of(const stinti_os_module *module, char *room) {
    const Elf64_Phdr *first = module->segments, *end = first + module->segment_count;
    while (first < end - 1 && first->p_type != PT_LOAD) first++;
    unsigned long page = (unsigned long)sysconf(_SC_PAGESIZE), start = module->base + first->p_vaddr;
    char link[64];
    snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", start & -page,
             (start + first->p_filesz + page - 1) & -page);
    bool is_descriptor = !strncmp(module->path, "/proc/", 6) || !strncmp(module->path, "/dev/fd/", 8);
    return is_descriptor || stinti_os_read_link(link, room, STINTI_OS_PATH_SIZE) ? module->path : room;
}

/* Differs for another file or a rewritten one; 0 if there is none. */
STINTI_LOCAL uint64_t stinti_os_file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status)) return 0;
    return stinti_hash_word(stinti_hash_word((uint64_t)status.st_size, status.st_ino),
                            (uint64_t)status.st_mtime) |
           1;
}

/* Leads to the program's file even after that is deleted. */
#define STINTI_OS_PROGRAM_PATH "/proc/self/exe"

/* Empty if the file cannot be read. */
STINTI_LOCAL stinti_os_image stinti_os_map_file(const char *path) {
    stinti_os_image image = {NULL, 0};
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | STINTI_OS_CLOSE_ON_EXEC);
    off_t size = descriptor < 0 ? 0 : lseek(descriptor, 0, SEEK_END);
    void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    if (descriptor >= 0) close(descriptor);
    pthread_setcancelstate(cancellation, NULL);
    if (bytes == MAP_FAILED) return image;
    image.bytes = (const char *)bytes;
    image.size = (size_t)size;
    return image;
}

STINTI_LOCAL void stinti_os_unmap_file(stinti_os_image image) {
    if (image.size) munmap((void *)(uintptr_t)image.bytes, image.size);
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

/* Weak, so that no program needs a C++ library. */
typedef char *stinti_os_demangler(const char *name, char *buffer, size_t *size, int *status);
static stinti_os_demangler stinti_linked_demangler __attribute__((weakref("__cxa_demangle")));

/* NULL where the program was linked without one. It calls malloc. */
STINTI_INLINE stinti_os_demangler *stinti_os_find_demangler(void) { return stinti_linked_demangler; }

/* musl's dlclose unloads nothing. */
#if defined(__GLIBC__) || !defined(__linux__)
#define STINTI_OS_UNLOADS

/* The system's dlclose. A static program has no way to it, and keeps the module, as POSIX allows. */
STINTI_LOCAL int stinti_os_unload(void *handle) {
    void *next = stinti_linked_dlsym ? stinti_linked_dlsym((void *)-1 /* RTLD_NEXT */, "dlclose") : NULL;
    return next ? ((int (*)(void *))(uintptr_t)next)(handle) : 0;
}
#endif

#endif
