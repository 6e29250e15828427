/* States an invariant. Only stint's own tests, which define STINTI_CHECKED, have any code for it. */
#ifndef STINTI_BASE_ASSERT_H
#define STINTI_BASE_ASSERT_H

#include "compiler.h"

#ifdef STINTI_CHECKED

STINTI_LIBC long stinti_libc_write(int descriptor, const void *bytes,
                                   size_t size) __asm__(STINTI_SYMBOL("write"));

/* It may be inside malloc or a signal handler. */
__attribute__((noreturn, cold)) STINTI_NEVER_INLINE void stinti_fail_assertion(const char *message) {
    stinti_libc_write(2, message, __builtin_strlen(message));
    __builtin_trap();
}

#define STINTI_ASSERT(condition)                                                           \
    (STINTI_LIKELY(condition) ? (void)0                                                    \
                              : stinti_fail_assertion("stint: " __FILE__ ":" STINTI_QUOTE( \
                                    __LINE__) ": assertion failed: " #condition "\n"))

#else
#define STINTI_ASSERT(condition) ((void)0)
#endif

#endif
