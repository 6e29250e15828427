/* Calls a plugin inside a region. Usage: opener PLUGIN usual|deep|apart keep|close */
#include <stint/heap.h>

#include "expect.h"

#include <dlfcn.h>

STINT_BUNDLE(heap, heap_allocations, heap_live);

int main(int argc, char **argv) {
    EXPECT_EQUAL(argc, 4);
    void *plugin = !strcmp(argv[2], "apart")
                       ? dlmopen(LM_ID_NEWLM, argv[1], RTLD_LAZY)
                       : dlopen(argv[1], strcmp(argv[2], "deep") ? RTLD_LAZY : RTLD_LAZY | RTLD_DEEPBIND);
    if (!plugin) return 2;
    void (*work)(void) = (void (*)(void))(uintptr_t)dlsym(plugin, "work");
    heap region = heap_start("plugin");
    work();
    heap_stop(&region);
    if (!strcmp(argv[3], "close")) EXPECT(!dlclose(plugin));
}
