/* Usage: host LIBRARY FUNCTION... */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#ifdef WITH_HEADERS
#include <stint/heap.h>
#include <stint/stacks.h>
#endif

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_LAZY);
    if (!library) return 1;
    for (int i = 2; i < argc; i++) ((void (*)(void))(uintptr_t)dlsym(library, argv[i]))();
    return puts("done") < 0;
}
