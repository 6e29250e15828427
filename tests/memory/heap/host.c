/* Loads and unloads a plugin, and then measures its own heap. */
#include "expect.h"

#include <dlfcn.h>

STINT_BUNDLE(heap, heap_allocated, heap_live);

int main(int argc, char **argv) {
    void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
    EXPECT(plugin && !dlclose(plugin));
    STINT_SCOPE(heap, "host");
    free(opaque(malloc(10)));
}
