/* An allocator that has its own strdup and new, as mimalloc has, and never reuses a block. */
#include <stdlib.h>
#include <string.h>

static _Alignas(64) char space[64 << 20];
static size_t used;

static void *take(size_t size) {
    char *block = space + __atomic_fetch_add(&used, (size + 127) & ~(size_t)63, __ATOMIC_RELAXED) + 64;
    ((size_t *)block)[-1] = size;
    return block;
}

size_t malloc_usable_size(void *block) { return block ? ((size_t *)block)[-1] : 0; }
void *malloc(size_t size) { return take(size); }
void *calloc(size_t count, size_t size) { return take(count * size); }
void free(void *block) { (void)block; }
char *strdup(const char *text) { return memcpy(take(strlen(text) + 1), text, strlen(text)); }

void *realloc(void *block, size_t size) {
    size_t old = malloc_usable_size(block);
    return block ? memcpy(take(size), block, old < size ? old : size) : take(size);
}

void *new_array(size_t size) __asm__("_Znam");
void *new_array(size_t size) { return take(size); }
