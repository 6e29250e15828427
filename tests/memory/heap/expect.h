/* Checks for the programs that count their own heap. They are built in many ways, and allocate nothing. */
#ifndef STINT_TESTS_HEAP_EXPECT_H
#define STINT_TESTS_HEAP_EXPECT_H

#include <stint/stint.h>

#include <stdio.h>
#include <stdlib.h>

#define EXPECT_WITHIN(value, lowest, highest) \
    expect_within(__LINE__, #value, (int64_t)(value), (int64_t)(lowest), (int64_t)(highest))
#define EXPECT_EQUAL(value, expected) EXPECT_WITHIN(value, expected, expected)
#define EXPECT(condition) EXPECT_EQUAL(!!(condition), 1)

static inline void expect_within(int line, const char *name, int64_t value, int64_t lowest, int64_t highest) {
    if (value >= lowest && value <= highest) return;
    fprintf(stderr, "line %d: %s is %lld, not %lld to %lld\n", line, name, (long long)value,
            (long long)lowest, (long long)highest);
    _Exit(1);
}

/* In main: runs the scenario that the argument names. */
#define WAY(function) \
    if (!strcmp(argv[1], #function)) return function(), 0

typedef struct {
    int64_t bytes, calls, live;
} counts;

static inline counts counts_now(void) {
    counts now = {stint_heap_allocated.record(), stint_heap_allocations.record(), stint_heap_live.record()};
    return now;
}

/* Where the heap cannot be counted, every count has to be unavailable. */
static inline void expect_since(counts before, int64_t bytes, int64_t calls, int64_t live) {
    counts now = counts_now();
    if (before.calls == STINT_UNAVAILABLE) {
        EXPECT(now.bytes == STINT_UNAVAILABLE && now.live == STINT_UNAVAILABLE);
        return;
    }
    EXPECT_EQUAL(now.calls - before.calls, calls);
    EXPECT_EQUAL(now.bytes - before.bytes, bytes);
    EXPECT_EQUAL(now.live - before.live, live);
}

/* Keeps the compiler from reasoning about a block, or leaving it out. */
static inline void *opaque(void *block) {
    static __thread void *volatile escaped;
    escaped = block;
    __asm__ volatile("" : : : "memory");
    return escaped;
}

static inline size_t opaque_size(size_t size) { return (size_t)(uintptr_t)opaque((void *)size); }

#endif
