#include "spelling.h"

#include <stint/symbols/spelling.h>

#include <dlfcn.h>

/* Loaded at the first C++ symbol, so that the command needs only libc. */
static stinti_demangler *load_demangler(void) {
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1", "libcxxrt.so.1",
                                            "libc++abi.dylib"};
    static size_t tried;
    static stinti_demangler *demangle;
    while (!demangle && tried < STINTI_COUNT_OF(libraries)) {
        void *library = dlopen(libraries[tried++], RTLD_LAZY | RTLD_LOCAL);
        if (library) demangle = (stinti_demangler *)(uintptr_t)dlsym(library, "__cxa_demangle");
    }
    return demangle;
}

const char *spell_symbol(stinti_arena *arena, const char *symbol) {
    return stinti_spell(arena, symbol, strncmp(symbol, "_Z", 2) ? NULL : load_demangler()).label;
}
