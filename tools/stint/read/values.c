/* Reads a region's values, and a gauge's level. NaN stands for a number that the file has not given. */
#include "values.h"

#include "fields.h"

#include <stint/profile/values.h>

#include <math.h>

static void read_real(void *context, void *member) {
    profile_draft *draft = context;
    *(double *)member = json_real(draft->json);
}

FIELD_READER(read_real);

typedef struct {
    stinti_level level;
    double mean;
} spelled_level;

void read_level(void *context, void *member) {
    static const stinti_field fields[] = {
        STINTI_KEYED("min", spelled_level, level.min, FIGURE, STINTI_REQUIRED, NULL),
        READ_BY("mean", spelled_level, mean, 0, read_real),
        STINTI_KEYED("last", spelled_level, level.last, FIGURE, STINTI_REQUIRED, NULL),
        STINTI_KEYED("readings", spelled_level, level.readings, TALLY, 0, NULL),
        READ_BY("sum", spelled_level, level.sum, 0, read_real),
        STINTI_KEYED("last_time", spelled_level, level.last_time, TALLY, 0, NULL),
        STINTI_LAST_FIELD};
    profile_draft *draft = context;
    spelled_level spelled = {.level = {.readings = 1, .sum = NAN}, .mean = NAN};
    stinti_level *level = &spelled.level;
    json_place place = read_fields(draft, "level", &spelled, fields);
    if (isnan(level->sum)) level->sum = spelled.mean * (double)level->readings;
    if (isnan(level->sum))
        json_fail_at(draft->json, place, "\"level\" has neither \"sum\" nor \"mean\"");
    else if (level->readings && fabs(stinti_mean_level(level)) > (double)UINT64_MAX)
        json_fail_at(draft->json, place, "\"level\" has a mean that no gauge can read");
    if (level->readings) *(stinti_level *)member = *level;
}

typedef struct {
    stinti_value value;
    bool overflow;
} spelled_value;

/* Works out what the file may leave out. Gives what is wrong with the figures, or NULL. */
static const char *complete_noted(stinti_noted *noted, bool overflow) {
    if (overflow) noted->sum = INFINITY;
    if (isnan(noted->sum)) return "has a count but no \"sum\"";
    double *figures[] = {&noted->min, &noted->max, &noted->last};
    for (size_t i = 0; i < STINTI_COUNT_OF(figures); i++) {
        if (noted->count == 1 && isnan(*figures[i])) *figures[i] = noted->sum;
        if (!isfinite(*figures[i])) return "lacks \"min\", \"max\" or \"last\"";
    }
    return noted->min > noted->max ? "has a \"min\" above its \"max\"" : NULL;
}

static void read_value(profile_draft *draft, stinti_value *value) {
    static const stinti_field spread[] = {
        STINTI_FIELD(stinti_value_spread, members, TALLY, STINTI_REQUIRED),
        READ_BY("lowest", stinti_value_spread, lowest, STINTI_REQUIRED, read_real),
        READ_BY("highest", stinti_value_spread, highest, STINTI_REQUIRED, read_real), STINTI_LAST_FIELD};
    static const stinti_field fields[] = {
        STINTI_KEYED("count", spelled_value, value.noted.count, TALLY, STINTI_REQUIRED, NULL),
        READ_BY("sum", spelled_value, value.noted.sum, 0, read_real),
        READ_BY("min", spelled_value, value.noted.min, 0, read_real),
        READ_BY("max", spelled_value, value.noted.max, 0, read_real),
        READ_BY("last", spelled_value, value.noted.last, 0, read_real),
        STINTI_KEYED("last_time", spelled_value, value.noted.last_time, TALLY, 0, NULL),
        STINTI_FIELD(spelled_value, overflow, FLAG, 0),
        STINTI_KEYED("non_finite", spelled_value, value.noted.non_finite, TALLY, 0, NULL),
        STINTI_KEYED("threads", spelled_value, value.threads, OBJECT, 0, spread),
        STINTI_KEYED("ranks", spelled_value, value.ranks, OBJECT, 0, spread),
        STINTI_LAST_FIELD};
    spelled_value spelled = {.value.noted = {.sum = NAN, .min = NAN, .max = NAN, .last = NAN}};
    json_place place = read_fields(draft, "a value", &spelled, fields);
    const char *fault =
        spelled.value.noted.count ? complete_noted(&spelled.value.noted, spelled.overflow) : NULL;
    if (fault) json_fail_at(draft->json, place, "a value %s", fault);
    stinti_merge_value(value, &spelled.value, false);
}

/* A name may come twice, since a byte that is not UTF-8 is spelt as another name could be. */
void read_values(void *context, void *member) {
    profile_draft *draft = context;
    json_reader *json = draft->json;
    for (json_open_object(json); json_next_key(json);) {
        if (json_null(json)) continue;
        stinti_value *value = check_memory(draft, stinti_value_named(draft->profile, member, json_key(json)));
        if (draft->profile->value_names.list.count > STINTI_MAX_VALUE_NAMES)
            json_fail(json, "more names of values than the limit of %d", STINTI_MAX_VALUE_NAMES);
        if (value) read_value(draft, value);
    }
}
