/* A dlsym that allocates, as glibc's did before 2.34. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static char *volatile kept;

void *dlsym(void *module, const char *name) {
    void *address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"), *(*real)(void *, const char *);
    memcpy((void *)&real, (void *)&address, sizeof real);
    char *volatile scratch = calloc(1, 32);
    if (!scratch || scratch[31]) abort();
    free(scratch);
    kept = realloc(kept, 40);
    if (!kept) abort();
    return real(module, name);
}
