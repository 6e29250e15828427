/* C++'s new and delete, with the standard's default behaviour. The C++ library's own would reach malloc too,
 * but those of jemalloc and its like do not. They are defined in C as well, for the program's C++ files. */
#ifndef STINTI_HEAP_OPERATORS_H
#define STINTI_HEAP_OPERATORS_H

#include "family.h"

#include <stdlib.h>

#ifdef __cpp_exceptions
extern "C++" { /* the program may include this header within extern "C" */
#include <new>
}
#define STINTI_OR_NULL(allocation) \
    try {                          \
        return allocation;         \
    } catch (...) {                \
        return NULL;               \
    }
#else
/* Nothing can be caught here, so the call is asked not to throw. */
static __thread bool stinti_new_may_fail;
#define STINTI_OR_NULL(allocation) \
    stinti_new_may_fail = true;    \
    void *block = allocation;      \
    stinti_new_may_fail = false;   \
    return block;
#endif

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
stinti_any_function stinti_get_new_handler(void) STINTI_IF_LINKED("_ZSt15get_new_handlerv");
void stinti_throw_bad_alloc(void) STINTI_IF_LINKED("_ZSt17__throw_bad_allocv");
#pragma GCC visibility pop

/* An `alignment` of 0 is the usual one. */
STINTI_ALWAYS_INLINE void *stinti_try_new(size_t size, size_t alignment) {
    void *block;
    if (!alignment) return stinti_malloc(size);
    return stinti_posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size) ? NULL
                                                                                                    : block;
}

STINTI_NEVER_INLINE void *stinti_retry_new(size_t size, size_t alignment) {
#ifndef __cpp_exceptions
    bool may_fail = stinti_new_may_fail;
    stinti_new_may_fail = false;
#endif
    for (;;) {
        void *block = stinti_try_new(size ? size : 1, alignment);
        if (block) return block;
        stinti_any_function handler = stinti_get_new_handler ? stinti_get_new_handler() : NULL;
        if (!handler) break;
        handler();
    }
#ifdef __cpp_exceptions
    throw std::bad_alloc();
#else
    if (may_fail) return NULL;
    if (stinti_throw_bad_alloc) stinti_throw_bad_alloc();
    abort();
#endif
}

STINTI_ALWAYS_INLINE void *stinti_new_block(size_t size, size_t alignment) {
    void *block = stinti_try_new(size, alignment);
    return STINTI_LIKELY(block) ? block : stinti_retry_new(size, alignment);
}

#define STINTI_ALIGN "St11align_val_t"
#define STINTI_NOTHROW "RKSt9nothrow_t"
#define STINTI_IGNORING(type, name) type name STINTI_UNUSED

STINTI_INTERPOSE("_Znwm", void *stinti_new(size_t size)) { return stinti_new_block(size, 0); }
STINTI_INTERPOSE("_ZdlPv", void stinti_delete(void *block)) { stinti_free(block); }

STINTI_INTERPOSE("_Znwm" STINTI_ALIGN, void *stinti_new_aligned(size_t size, size_t alignment)) {
    return stinti_new_block(size, alignment);
}

STINTI_INTERPOSE("_ZdlPv" STINTI_ALIGN,
                 void stinti_delete_aligned(void *block, STINTI_IGNORING(size_t, alignment))) {
    stinti_free(block);
}

/* The other forms call those four by their symbols, since the program may have replaced them. */

STINTI_INTERPOSE("_Znam", void *stinti_new_array(size_t size)) { return stinti_new(size); }
STINTI_INTERPOSE("_ZdaPv", void stinti_delete_array(void *block)) { stinti_delete(block); }

STINTI_INTERPOSE("_Znam" STINTI_ALIGN, void *stinti_new_array_aligned(size_t size, size_t alignment)) {
    return stinti_new_aligned(size, alignment);
}

STINTI_INTERPOSE("_ZdaPv" STINTI_ALIGN, void stinti_delete_array_aligned(void *block, size_t alignment)) {
    stinti_delete_aligned(block, alignment);
}

/* clang-format off */
#define STINTI_TAG STINTI_IGNORING(const void *, tag)
#define STINTI_SIZED STINTI_IGNORING(size_t, size)
#define STINTI_OTHER_FORMS(new_symbol, delete_symbol, make, drop)                                            \
    STINTI_INTERPOSE(new_symbol STINTI_NOTHROW, void *make##_nothrow(size_t size, STINTI_TAG))                \
        { STINTI_OR_NULL(make(size)) }                                                                       \
    STINTI_INTERPOSE(new_symbol STINTI_ALIGN STINTI_NOTHROW,                                                  \
                    void *make##_aligned_nothrow(size_t size, size_t alignment, STINTI_TAG))                 \
        { STINTI_OR_NULL(make##_aligned(size, alignment)) }                                                  \
    STINTI_INTERPOSE(delete_symbol "m", void drop##_sized(void *block, STINTI_SIZED))                         \
        { drop(block); }                                                                                     \
    STINTI_INTERPOSE(delete_symbol STINTI_NOTHROW, void drop##_nothrow(void *block, STINTI_TAG))              \
        { drop(block); }                                                                                     \
    STINTI_INTERPOSE(delete_symbol "m" STINTI_ALIGN,                                                          \
                    void drop##_sized_aligned(void *block, STINTI_SIZED, size_t alignment))                  \
        { drop##_aligned(block, alignment); }                                                                \
    STINTI_INTERPOSE(delete_symbol STINTI_ALIGN STINTI_NOTHROW,                                               \
                    void drop##_aligned_nothrow(void *block, size_t alignment, STINTI_TAG))                  \
        { drop##_aligned(block, alignment); }

STINTI_OTHER_FORMS("_Znwm", "_ZdlPv", stinti_new, stinti_delete)
STINTI_OTHER_FORMS("_Znam", "_ZdaPv", stinti_new_array, stinti_delete_array)

#ifdef __cplusplus
}
#endif
/* clang-format on */

#endif
