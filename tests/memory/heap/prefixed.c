/* Mixes the functions that tcmalloc and mimalloc have under a PREFIX with malloc and free. */
#include <stint/heap.h>

#include "expect.h"

#ifndef PREFIX
#define PREFIX tc_
#endif
#define JOINED(prefix, name) prefix##name
#define WITH(prefix, name) JOINED(prefix, name)
#define OWN(name) WITH(PREFIX, name)

void *OWN(malloc)(size_t size);
void *OWN(calloc)(size_t count, size_t size);
void *OWN(realloc)(void *block, size_t size);
void OWN(free)(void *block);

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): it knows only free */
int main(void) {
    counts before = counts_now();
    EXPECT(before.calls != STINT_UNAVAILABLE);
    void *block = OWN(realloc)(OWN(malloc)(64), 4096);
    expect_since(before, 64 + 4096, 2, 4096);
    free(block);
    OWN(free)(opaque(malloc(128)));
    OWN(free)(OWN(calloc)(2, 16));
    expect_since(before, 64 + 4096 + 128 + 32, 4, 0);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
