/* Allocates and frees, in a way that depends on how it is built and loaded. */
#include <stdlib.h>

void work(void);

#ifdef WITH_JEMALLOC
void sdallocx(void *block, size_t size, int flags);
#define free(block) sdallocx(block, 100, 0)
#endif

void work(void) {
    void *volatile block = malloc(100);
    free(block);
}
