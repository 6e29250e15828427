/* The table of options. runtime/config/ reads and keeps them, and the `option` service gives their values. */
#ifndef STINTI_CORE_OPTIONS_H
#define STINTI_CORE_OPTIONS_H

#include "../base/quantity.h"

/* How a value is spelt. The lists come last. */
typedef enum {
    STINTI_COUNT_VALUE,
    STINTI_TIME_VALUE,    /* in nanoseconds */
    STINTI_SIZE_VALUE,    /* in bytes; `all` is 1 */
    STINTI_PERCENT_VALUE, /* in thousandths of a per cent */
    STINTI_CLOCK_VALUE,
    STINTI_VIEWS_VALUE, /* 0 stands for the default views */
    STINTI_NAMES_VALUE, /* at least one */
    STINTI_PATTERNS_VALUE,
    STINTI_TAGS_VALUE
} stinti_value_kind;

#define STINTI_NONE STINT_UNAVAILABLE
#define STINTI_MILLISECOND INT64_C(1000000)
#define STINTI_SECOND (1000 * STINTI_MILLISECOND)
#define STINTI_DAY (86400 * STINTI_SECOND)

/* The variable after STINT_, the name, how it is spelt, the default, what `on` and `off` mean, the range, and
 * what a warning says that it accepts. */
/* clang-format off */
#define STINTI_EACH_OPTION(X)                                                                                \
    X(ENABLED, "enabled", COUNT, 1, 1, 0, 0, 1, "1 or 0")                                                    \
    X(OUTPUT, "output", NAMES, 0, 0, 0, 0, 0, "any of stderr, stdout, none and paths")                       \
    X(VIEW, "view", VIEWS, 0, 0, 0, 0, 0, "any of ")                                                         \
    X(COMPONENTS, "components", NAMES, 0, 0, 0, 0, 0, "1 to 16 components, such as wall_clock,page_rss")     \
    X(GROWTH, "growth", PERCENT, -1, 1000, -1, 0, 1000000000, "a percentage such as 50, or off")             \
    X(SAMPLE, "sample", TIME, 0, 10 * STINTI_MILLISECOND, 0, 100000, STINTI_DAY,                             \
      "an interval from 100us to 24h, such as 10ms, or off")                                                 \
    X(CHECKPOINT, "checkpoint", TIME, 0, STINTI_SECOND, 0, STINTI_MILLISECOND, STINTI_DAY,                   \
      "an interval from 1ms to 24h, such as 1s, or off")                                                     \
    X(TIMELINE, "timeline", COUNT, 0, 1, 0, 0, 10000000, "a number of laps up to 10000000")                  \
    X(SIGNALS, "signals", COUNT, 0, 1, 0, 0, 1, "1 or 0")                                                    \
    X(INCLUDE, "include", PATTERNS, 0, 0, 0, 0, 0, "glob patterns")                                          \
    X(EXCLUDE, "exclude", PATTERNS, 0, 0, 0, 0, 0, "glob patterns")                                          \
    X(MAX_DEPTH, "max_depth", COUNT, 1024, 1, STINTI_NONE, 1, 65536, "a number from 1 to 65536")             \
    X(MAX_REGIONS, "max_regions", COUNT, 500000, 1, STINTI_NONE, 1, 10000000, "a number from 1 to 10000000") \
    X(THROTTLE, "throttle", COUNT, 1, 1, 0, 0, 1, "1 or 0")                                                  \
    X(CLOCK, "clock", CLOCK, 0, 0, 0, 0, 0, "auto, counter or monotonic, before the first region")           \
    X(STACKS, "stacks", TIME, 4 * STINTI_MILLISECOND, 4 * STINTI_MILLISECOND, 0, 100000, STINTI_DAY,         \
      "an interval from 100us to 24h, such as 4ms, or off")                                                  \
    X(HEAP_SAMPLE, "heap_sample", SIZE, 32768, 32768, 0, 1, INT64_C(1) << 30,                                \
      "a size up to 1GiB, such as 32KiB, or all, or off")                                                    \
    X(TAGS, "tags", TAGS, 0, 0, 0, 0, 0, "pairs such as size=100,git=1a2b3c")
/* clang-format on */

#define STINTI_OPTION_INDEX(variable, ...) STINTI_OPTION_##variable,
typedef enum { STINTI_EACH_OPTION(STINTI_OPTION_INDEX) STINTI_OPTIONS } stinti_option;

#endif
