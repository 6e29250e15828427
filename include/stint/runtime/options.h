/* The options: one table, set from the environment and by stint_set. */
#ifndef STINTI_RUNTIME_OPTIONS_H
#define STINTI_RUNTIME_OPTIONS_H

#include "../components/wall_clock.h"
#include "../core/paths.h"
#include "../format/text.h"
#include "values.h"
#include "warn.h"

#include <fnmatch.h>

typedef enum {
    STINTI_ENABLED,
    STINTI_CLOCK,
    STINTI_VIEW,
    STINTI_GROWTH, /* in thousandths of a per cent; negative when it is off */
    STINTI_SAMPLE_INTERVAL,
    STINTI_CHECKPOINT,
    STINTI_TIMELINE,
    STINTI_SIGNALS,
    STINTI_THROTTLE,
    STINTI_MAX_DEPTH,
    STINTI_MAX_REGIONS,
    STINTI_OUTPUT, /* from here on they are lists */
    STINTI_COMPONENTS,
    STINTI_INCLUDE,
    STINTI_EXCLUDE,
    STINTI_OPTIONS
} stinti_option;

typedef struct {
    char name[12], variable[18];
    int64_t initial, on, off, lowest, highest;
    const stinti_meaning *words; /* its units, if it has a range */
    const char *accepts;
} stinti_option_rule;

#define STINTI_NONE STINT_UNAVAILABLE
#define STINTI_SECOND INT64_C(1000000000)

/* clang-format off */
static const stinti_meaning stinti_switches[] STINTI_UNUSED = {
    {"1", 1}, {"on", 1}, {"true", 1}, {"yes", 1}, {"off", 0}, {"false", 0}, {"no", 0}, {"", STINTI_NONE}};
static const stinti_meaning stinti_counts[] STINTI_UNUSED = {{"", 1}, {"k", 1000}, {"m", 1000000}, {"", STINTI_NONE}};
static const stinti_meaning stinti_per_cent[] STINTI_UNUSED = {{"", 1000}, {"%", 1000}, {"", STINTI_NONE}};
static const stinti_meaning stinti_durations[] STINTI_UNUSED = {
    {"us", 1000}, {"\xc2\xb5s", 1000}, {"ms", 1000000}, {"s", STINTI_SECOND}, {"sec", STINTI_SECOND},
    {"m", 60 * STINTI_SECOND}, {"min", 60 * STINTI_SECOND}, {"h", 3600 * STINTI_SECOND}, {"", STINTI_NONE}};
static const stinti_meaning stinti_clocks[] STINTI_UNUSED = {
    {"auto", STINTI_CLOCK_AUTO}, {"counter", STINTI_CLOCK_COUNTER}, {"monotonic", STINTI_CLOCK_SYSTEM},
    {"", STINTI_NONE}};
static const stinti_meaning stinti_views[] STINTI_UNUSED = {
    {"tree", STINTI_VIEW_TREE}, {"flat", STINTI_VIEW_FLAT}, {"summary", STINTI_VIEW_SUMMARY}, {"", STINTI_NONE}};

static const stinti_option_rule stinti_option_rules[STINTI_OPTIONS] STINTI_UNUSED = {
    {"enabled", "STINT_ENABLED", 1, 1, 0, 0, 1, stinti_counts, "1 or 0"},
    {"clock", "STINT_CLOCK", STINTI_CLOCK_AUTO, 0, 0, 0, 0, stinti_clocks,
     "auto, counter or monotonic, before the first region"},
    {"view", "STINT_VIEW", STINTI_VIEW_TREE, 0, 0, 0, 0, stinti_views, "any of tree, flat and summary"},
    {"growth", "STINT_GROWTH", -1, 1000, -1, 0, 1000000000, stinti_per_cent, "a percentage such as 50, or off"},
    {"sample", "STINT_SAMPLE", 0, 10000000, 0, 100000, 86400 * STINTI_SECOND, stinti_durations,
     "an interval from 100us to 24h, such as 10ms, or off"},
    {"checkpoint", "STINT_CHECKPOINT", 0, STINTI_SECOND, 0, 1000000, 86400 * STINTI_SECOND, stinti_durations,
     "an interval from 1ms to 24h, such as 1s, or off"},
    {"timeline", "STINT_TIMELINE", 0, 1, 0, 0, 10000000, stinti_counts, "a number of laps up to 10000000"},
    {"signals", "STINT_SIGNALS", 0, 1, 0, 0, 1, stinti_counts, "1 or 0"},
    {"throttle", "STINT_THROTTLE", 1, 1, 0, 0, 1, stinti_counts, "1 or 0"},
    {"max_depth", "STINT_MAX_DEPTH", 1024, 1, STINTI_NONE, 1, 65536, stinti_counts,
     "a number from 1 to 65536"},
    {"max_regions", "STINT_MAX_REGIONS", 500000, 1, STINTI_NONE, 1, 10000000, stinti_counts,
     "a number from 1 to 10000000"},
    {"output", "STINT_OUTPUT", 0, 0, 0, 0, 0, NULL, "any of stderr, stdout, none and paths"},
    {"components", "STINT_COMPONENTS", 0, 0, 0, 0, 0, NULL, "1 to 16 components, such as wall_clock,page_rss"},
    {"include", "STINT_INCLUDE", 0, 0, 0, 0, 0, NULL, "glob patterns"},
    {"exclude", "STINT_EXCLUDE", 0, 0, 0, 0, 0, NULL, "glob patterns"}};
/* clang-format on */

static struct {
    int64_t numbers[STINTI_OUTPUT];
    const char *lists[STINTI_OPTIONS]; /* as stinti_split leaves them; NULL for the default */
    const char *output_folder;         /* where the program was when `output` was set */
    bool is_from_environment[STINTI_OPTIONS];
    uint16_t filter_generation; /* 0 until a filter is set */
    uint32_t generation;        /* rises with every change */
} stinti_options STINTI_UNUSED;

STINTI_INLINE int64_t stinti_option_value(stinti_option option) {
    return STINTI_LOAD(stinti_options.numbers[option]);
}

STINTI_INLINE const char *stinti_option_list(stinti_option option) {
    return STINTI_LOAD(stinti_options.lists[option]);
}

STINTI_LOCAL void stinti_reset_options(void) {
    for (int i = 0; i < STINTI_OUTPUT; i++) stinti_options.numbers[i] = stinti_option_rules[i].initial;
}

/* Gives STINT_UNAVAILABLE for a bad value, and 0 for a good list. */
STINTI_NEVER_INLINE int64_t stinti_read_option(stinti_option option, stinti_word value) {
    const stinti_option_rule *rule = &stinti_option_rules[option];
    stinti_word item;
    if (option >= STINTI_OUTPUT)
        return option >= STINTI_INCLUDE || stinti_take_item(&value, &item) ? 0 : STINTI_NONE;
    if (!rule->highest) {
        int64_t chosen = 0, items = 0;
        for (; stinti_take_item(&value, &item); items++) chosen |= stinti_meaning_of(item, rule->words);
        if (option == STINTI_CLOCK && (items > 1 || STINTI_LOAD(stinti_clock.chosen))) items = 0;
        return items && chosen >= 0 ? chosen : STINTI_NONE;
    }
    int64_t number = stinti_meaning_of(value, stinti_switches);
    if (number != STINTI_NONE) return number ? rule->on : rule->off;
    if (!rule->off && stinti_word_is(value, "0")) return 0;
    number = stinti_read_amount(value, rule->words);
    return number >= rule->lowest && number <= rule->highest ? number : STINTI_NONE;
}

STINTI_NEVER_INLINE void stinti_refuse_option(stinti_option option, const char *value) {
    char before_bytes[64], after_bytes[128];
    stinti_buffer before = stinti_buffer_on(before_bytes, sizeof before_bytes, NULL, NULL);
    stinti_buffer after = stinti_buffer_on(after_bytes, sizeof after_bytes, NULL, NULL);
    const stinti_option_rule *rule = &stinti_option_rules[option];
    const char *const parts[] = {"option ", rule->name, " (", rule->variable, ") ignores "};
    for (size_t i = 0; i < STINTI_COUNT_OF(parts); i++) stinti_put(&before, parts[i]);
    stinti_put(&after, "; it accepts ");
    stinti_put(&after, rule->accepts);
    stinti_warn(stinti_buffer_text(&before), value, stinti_buffer_text(&after));
}

STINTI_NEVER_INLINE bool stinti_store_option(stinti_option option, stinti_word value, int64_t number) {
    if (option == STINTI_CLOCK) STINTI_POKE(stinti_clock.wanted, number);
    if (option < STINTI_OUTPUT) {
        STINTI_STORE(stinti_options.numbers[option], number);
        return true;
    }
    const char *items = stinti_split(&stinti_lasting, value);
    char folder[STINTI_OS_PATH_SIZE];
    if (!items) {
        stinti_warn_of("cannot keep the option ", stinti_option_rules[option].name, "", ENOMEM);
        return false;
    }
    /* A daemon changes its folder later. */
    if (option == STINTI_OUTPUT)
        STINTI_STORE(stinti_options.output_folder,
                     stinti_os_working_folder(folder, sizeof folder)
                         ? NULL
                         : stinti_copy_text(&stinti_lasting, folder, strlen(folder)));
    STINTI_STORE(stinti_options.lists[option], items);
    if (option >= STINTI_INCLUDE && STINTI_ADD(stinti_options.filter_generation, 1) == UINT16_MAX)
        STINTI_ADD(stinti_options.filter_generation, 1);
    return true;
}

/* Whoever starts a set-uid program must not choose the files that it writes. */
STINTI_NEVER_INLINE const char *stinti_environment(const char *variable) {
    const char *value = stinti_os_is_privileged() ? NULL : getenv(variable);
    return value && stinti_trim(value, strlen(value)).length ? value : NULL;
}

STINTI_NEVER_INLINE void stinti_take_from_environment(stinti_option option) {
    const char *text = stinti_environment(stinti_option_rules[option].variable);
    if (!text || stinti_options.is_from_environment[option]) return;
    stinti_word value = stinti_trim(text, strlen(text));
    int64_t number = stinti_read_option(option, value);
    if (number == STINTI_NONE)
        stinti_refuse_option(option, text);
    else
        stinti_options.is_from_environment[option] = stinti_store_option(option, value, number);
}

STINTI_NEVER_INLINE bool stinti_matches_any(const char *patterns, const char *label, const char *name) {
    int saved = errno;
    bool matches = false;
    STINTI_EACH_ITEM (pattern, patterns)
        matches = matches || !fnmatch(pattern, label, 0) || (name != label && !fnmatch(pattern, name, 0));
    errno = saved;
    return matches;
}

/* A pattern may match either. */
STINTI_NEVER_INLINE bool stinti_are_filtered_out(const char *label, const char *name) {
    const char *wanted = stinti_option_list(STINTI_INCLUDE);
    return (wanted && *wanted && !stinti_matches_any(wanted, label, name)) ||
           stinti_matches_any(stinti_option_list(STINTI_EXCLUDE), label, name);
}

STINTI_INLINE bool stinti_is_filtered_out(const char *label) { return stinti_are_filtered_out(label, label); }

#endif
