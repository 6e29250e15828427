/* Defines dlclose, for the opt-in headers that must know when a module goes. Of several copies the linker
 * keeps one, so each header is told through a symbol of its own. */
#ifndef STINTI_OS_UNLOADING_H
#define STINTI_OS_UNLOADING_H

#include "loader.h"

/* musl's dlclose unloads nothing. */
#if defined(__GLIBC__) || !defined(__linux__)
#define STINTI_OS_UNLOADS

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, visibility("default"))) void stinti_before_unloading(void); /* <stint/heap.h> */
__attribute__((weak, visibility("default"))) void stinti_after_unloading(void);  /* <stint/calls.h> */
__attribute__((weak, visibility("default"))) void
stinti_after_unloading_sections(void); /* <stint/openmp.h> */
__attribute__((weak, visibility("default"))) int stinti_dlclose(void *handle) __asm__("dlclose");

/* A static program has no way to the system's dlclose, and keeps the module, as POSIX allows. dlsym takes the
 * lock that dlclose is about to take. */
__attribute__((used, noinline, no_instrument_function)) int stinti_dlclose(void *handle) {
    void (*volatile before)(void) = stinti_before_unloading, (*volatile after)(void) = stinti_after_unloading;
    void (*volatile after_sections)(void) = stinti_after_unloading_sections;
    void *next = stinti_linked_dlsym ? stinti_linked_dlsym((void *)-1 /* RTLD_NEXT */, "dlclose") : NULL;
    if (before) before();
    int status = next ? ((int (*)(void *))(uintptr_t)next)(handle) : 0;
    if (after) after();
    if (after_sections) after_sections();
    return status;
}

#ifdef __cplusplus
}
#endif

#endif

#endif
