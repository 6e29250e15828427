/* What <stint/calls.h> needs beyond the contract: the loaded ELF modules and their files.
 * These may change errno. */
#ifndef STINTI_OS_LOADER_H
#define STINTI_OS_LOADER_H

#include "os.h"

#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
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

/* The kernel's name for the file of a module, which is right after a change of folder too. */
STINTI_LOCAL void stinti_os_mapped_path(const stinti_os_module *module, char *path, size_t size) {
    const Elf64_Phdr *first = module->segments, *end = first + module->segment_count;
    while (first < end - 1 && first->p_type != PT_LOAD) first++;
    unsigned long page = (unsigned long)sysconf(_SC_PAGESIZE), start = module->base + first->p_vaddr;
    snprintf(path, size, "/proc/self/map_files/%lx-%lx", start & -page,
             (start + first->p_filesz + page - 1) & -page);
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

/* Weak, so that no program needs -ldl or a C++ library. */
static void *stinti_linked_dlsym(void *handle, const char *name) __attribute__((weakref("dlsym")));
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
