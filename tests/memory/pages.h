/* Resident memory that comes and goes at once, whatever the allocator. */
#ifndef STINT_TESTS_PAGES_H
#define STINT_TESTS_PAGES_H

#include <support.h>

#include <stint/stint.h>

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIB INT64_C(1048576)
#define CHECK_MIB(bytes, expected) CHECK_BETWEEN((double)(bytes) / MIB, (expected)-3, (expected) + 3)

static inline void *touch(int64_t mib) {
    char *pages = mmap(NULL, (size_t)(mib * MIB), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    for (int64_t at = 0; at < mib * MIB; at += 4096) *(volatile char *)(pages + at) = 1;
    return pages;
}

static inline void release(void *pages, int64_t mib) { CHECK(!munmap(pages, (size_t)(mib * MIB))); }
static inline void spike(int64_t mib) { release(touch(mib), mib); }

/* The profile of a run that was given STINT_OUTPUT=p.json. */
static inline const stinti_profile *profile_of(outcome run) {
    CHECK_EQUAL(run.status, 0);
    return load_profile("p.json");
}

#define TO_FILE "STINT_OUTPUT=p.json,stderr"

#endif
