// Uses every form of new and delete, and checks its own counts.
#include "expect.h"

#include <new>

struct alignas(256) wide {
    char bytes[256];
};

template <typename T> static T *kept(T *block) { return static_cast<T *>(opaque(block)); }

template <typename T> static void use_each_form() {
    delete kept(new T);
    delete[] kept(new T[3]);
    delete kept(new (std::nothrow) T);
    T *last = kept(new (std::nothrow) T[3]);
    EXPECT_EQUAL(reinterpret_cast<uintptr_t>(last) % alignof(T), 0);
    delete[] last;
}

static int handler_calls;

static void give_up_at_last() {
    if (++handler_calls == 2) std::set_new_handler(nullptr);
}

#ifdef REPLACES_NEW
static int own_calls;
void *operator new(size_t size) {
    own_calls++;
    if (void *block = malloc(size)) return block;
    if (size) throw std::bad_alloc();
    return malloc(1);
}
void operator delete(void *block) noexcept { free(block); }
#endif

int main() {
    counts before = counts_now();
    EXPECT(before.calls != STINT_UNAVAILABLE);
    use_each_form<int>();
    use_each_form<wide>();
    expect_since(before, 8 * (sizeof(int) + sizeof(wide)), 8, 0);
    size_t huge = opaque_size(SIZE_MAX / 4);
#ifdef REPLACES_NEW
    // As without stint, the other forms of a preloaded allocator do not call it.
    EXPECT_EQUAL(own_calls, getenv("LD_PRELOAD") ? 1 : 4);
    return 0;
#endif
    EXPECT(!kept(new (std::nothrow) char[huge]));
    std::set_new_handler(give_up_at_last);
    try {
        delete[] kept(new char[huge]);
    } catch (const std::bad_alloc &) {
        return handler_calls == 2 ? 0 : 3;
    }
    return 4;
}
