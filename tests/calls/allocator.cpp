/* A program whose own allocator is instrumented, and ends it if it is re-entered. */
#include "subject.h"

namespace {
struct block {
    alignas(16) size_t size;
};
block pool[1 << 20];
size_t used;
__thread bool is_inside;
} // namespace

APART block *take(size_t size) {
    block *taken = pool + __atomic_fetch_add(&used, size / sizeof(block) + 2, __ATOMIC_RELAXED);
    taken->size = size;
    return taken + 1;
}

extern "C" {
void *malloc(size_t size) noexcept {
    EXPECT(!is_inside);
    is_inside = true;
    void *memory = take(size);
    is_inside = false;
    return memory;
}

void free(void *) noexcept {}

void *calloc(size_t count, size_t size) noexcept { return take(count * size); }

void *realloc(void *old, size_t size) noexcept {
    size_t kept = old ? static_cast<block *>(old)[-1].size : 0;
    return old ? memcpy(take(size), old, kept < size ? kept : size) : take(size);
}
}

APART void allocating() {
    for (int i = 0; i < 100; i++) {
        void *volatile memory = malloc(64);
        free(memory);
    }
}

MAIN(NAMED(allocating))
