/* Modules, where there is only the dynamic linker's symbol table to find each other by. */
#ifndef STINTI_OS_POSIX_MODULES_H
#define STINTI_OS_POSIX_MODULES_H

#include "../linker.h"
#include "system.h"

/* The program and the libraries that it is linked with agree on one of these; a plugin may get its own. */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak, visibility("default"))) struct stinti_first_anchor {
    void *anchor;
    uint32_t version;
} stinti_first_anchor_v1;
#ifdef __cplusplus
}
#endif

STINTI_LOCAL void stinti_os_each_anchor(stinti_os_anchor_visitor visit, void *context) {
    if (stinti_first_anchor_v1.version)
        visit(stinti_first_anchor_v1.anchor, stinti_first_anchor_v1.version, 0, context);
}

#if defined(__APPLE__) || (defined(__PIC__) && !defined(__PIE__))
#include <dlfcn.h>

STINTI_LOCAL void stinti_keep_loaded(const void *address) {
    stinti_address_info info;
    stinti_call call = stinti_call_begin();
    if (stinti_libc_dladdr(address, &info) && !dlopen(info.path, RTLD_LAZY | STINTI_RTLD_NOLOAD_NODELETE))
        dlerror();
    stinti_call_end(call, 0);
}
#else
STINTI_LOCAL void stinti_keep_loaded(const void *address STINTI_UNUSED) {}
#endif

STINTI_LOCAL void stinti_os_pin_anchor(void *anchor, uint32_t version) {
    stinti_keep_loaded(anchor);
    if (stinti_first_anchor_v1.version) return;
    stinti_first_anchor_v1.anchor = anchor;
    stinti_first_anchor_v1.version = version;
}

#endif
