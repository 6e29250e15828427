/* What the unit tests share: memory that can run out, seeded numbers, and profiles built by hand. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stint/profile/profile.h>

#include <stint/base/buffer.h>

#define MS INT64_C(1000000)
#define MIB ((int64_t)STINTI_MIB)
#define TOP STINTI_NO_REGION
#define TEST(name) static void name(void **state STINTI_UNUSED)

/* Mappings fail once `mappings_left` reaches 0; a negative number never does. */
extern const stinti_pages test_pages;
extern long mappings_left;
extern size_t mapped_bytes;

void seed_random(uint64_t seed);
uint64_t random_below(uint64_t limit);

/* A buffer that collects all that is put into it, and the text so far, which lasts until the next capture. */
stinti_buffer *capture(void);
const char *captured(void);
/* Whether that text has `part`, taking each run of spaces as one. */
void assert_captured(const char *part, bool present);
#define assert_says(part) assert_captured(part, true)
#define assert_omits(part) assert_captured(part, false)

/* The components of every profile that begin_run makes. */
enum { WALL, CPU, PEAK_RSS, PAGE_RSS };
void begin_run(stinti_profile *profile, int64_t wall);
/* Adds one lap of one component, all of it the region's own. */
stinti_metric *add_lap(stinti_profile *profile, uint32_t region, uint32_t component, int64_t amount);
/* Adds a call with a lap of wall_clock, which it takes from its parent's self time. */
uint32_t add_call(stinti_profile *profile, uint32_t parent, const char *label, int64_t wall);
/* A run with a few dozen calls on paths that other random runs share, and something in most fields. */
void random_run(stinti_profile *profile, int64_t rank);

/* Each gives the number of failures. */
int test_base(void);
int test_statistics(void);
int test_merge(void);
int test_label(void);
int test_json(void);
int test_text(void);

#endif
