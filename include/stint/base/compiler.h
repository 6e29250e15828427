/* The attributes and atomics that gcc and clang share, spelled once for C and C++. */
#ifndef STINTI_BASE_COMPILER_H
#define STINTI_BASE_COMPILER_H

#include "effort.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No function of stint is ever instrumented by -finstrument-functions. */
#define STINTI_LOCAL static STINTI_EFFORT(unused) __attribute__((unused, no_instrument_function))
#define STINTI_NEVER_INLINE static STINTI_EFFORT(noinline) __attribute__((unused, no_instrument_function))
#define STINTI_INLINE static inline __attribute__((unused, no_instrument_function))
#define STINTI_ALWAYS_INLINE static inline __attribute__((always_inline, unused, no_instrument_function))
#define STINTI_HOT static __attribute__((noinline, unused, no_instrument_function))
#define STINTI_WARM STINTI_HOT STINTI_FOR_SIZE /* on a path whose cost is mostly system calls */
#define STINTI_UNUSED __attribute__((unused))

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_HWADDRESS__) || defined(__SANITIZE_THREAD__)
#define STINTI_IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(hwaddress_sanitizer) || \
    __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define STINTI_IS_SANITIZED
#endif
#endif

#define STINTI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define STINTI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define STINTI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define STINTI_QUOTE(text) STINTI_QUOTE_EXPANDED(text)
#define STINTI_QUOTE_EXPANDED(text) #text
#define STINTI_JOIN(a, b) STINTI_JOIN_EXPANDED(a, b)
#define STINTI_JOIN_EXPANDED(a, b) a##b
/* What the linker calls the C name `name`. */
#define STINTI_SYMBOL(name) STINTI_QUOTE(__USER_LABEL_PREFIX__) name

/* clang-format off */
#ifdef __cplusplus
#define STINTI_ZERO {}
#define STINTI_LIBC extern "C" __attribute__((visibility("default")))
#define STINTI_STATIC_ASSERT(condition, message) static_assert(condition, message)
#else
#define STINTI_ZERO {0}
#define STINTI_LIBC __attribute__((visibility("default")))
#define STINTI_STATIC_ASSERT(condition, message) __extension__ _Static_assert(condition, message)
#endif
/* clang-format on */

/* -ffast-math lets the compiler do anything with a NaN that it can see. */
STINTI_ALWAYS_INLINE double stinti_nan(void) {
    uint64_t bits = UINT64_C(0x7ff8000000000000);
    double value;
#if __FINITE_MATH_ONLY__
    __asm__("" : "+r"(bits));
#endif
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

/* How far apart two threads' data must be for neither to slow the other: processors fetch lines in pairs. */
enum { STINTI_CACHE_SPAN = 128 };

/* For a field that one thread writes and others read. Both are plain moves on x86-64. */
#define STINTI_LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STINTI_STORE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)
/* The same where no other field depends on the order. */
#define STINTI_PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STINTI_POKE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)
/* Adds one to such a count. Compilers never make one instruction of an atomic load and store. */
#if defined(__x86_64__) && !defined(STINTI_IS_SANITIZED) && defined(__clang__)
#define STINTI_COUNT_UP(field) __asm__ volatile("{incq %0|inc qword ptr %0}" : "+m"(field) : : "cc")
#elif defined(__x86_64__) && !defined(STINTI_IS_SANITIZED)
#define STINTI_COUNT_UP(field) __asm__ volatile("{incq %0|inc %0}" : "+m"(field) : : "cc")
#else
#define STINTI_COUNT_UP(field) STINTI_STORE(field, (field) + 1)
#endif
/* For a field that several threads write. Each gives the old value, or whether it was `expected`.
 * On RISC-V one of under 32 bits would need libatomic, except to test and set a bool. */
#define STINTI_TEST_AND_SET(flag) __atomic_test_and_set(&(flag), __ATOMIC_ACQ_REL)
#define STINTI_ADD(field, amount) __atomic_fetch_add(&(field), (amount), __ATOMIC_ACQ_REL)
#define STINTI_EXCHANGE(field, value) __atomic_exchange_n(&(field), (value), __ATOMIC_ACQ_REL)
#define STINTI_SWAP_IF(field, expected, value) \
    __atomic_compare_exchange_n(&(field), &(expected), (value), false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

/* A new number each time. Outside a system header, clang's -Wpedantic objects to it at every use. */
#if defined(__clang__) && __INCLUDE_LEVEL__
#pragma clang system_header
#endif
#define STINTI_NEW_NUMBER __COUNTER__

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STINTI_EACH_ITEM(item, items) for (const char *item = items; item && *item; item += strlen(item) + 1)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
