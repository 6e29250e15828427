/* A region weighs the sum of a value, in units of a power of ten that the counter's label then names. */
#include "counters.h"

#include "../common/message.h"
#include "../common/pages.h"

#include <stint/format/values.h>
#include <stint/profile/merge.h>

#include <float.h>
#include <math.h>
#include <stdio.h>

/* The digits that the total keeps of fractions, and at most. */
enum { FRACTION_DIGITS = 9, WHOLE_DIGITS = 18 };

static long double weight_of(const stinti_value *value) {
    return value && stinti_has_sum(&value->noted) && value->noted.sum > 0 ? value->noted.sum : 0;
}

static int power_of_unit(const stinti_profile *profile, uint32_t name) {
    long double total = 0;
    bool are_whole = true;
    for (size_t i = 0; i < profile->regions.count; i++) {
        long double weight = weight_of(stinti_find_value(&profile->regions.items[i], name));
        total += weight;
        are_whole &= weight == floorl(weight);
    }
    int digits = total > 0 ? (int)floorl(log10l(fminl(total, LDBL_MAX))) + 1 : 0;
    if (digits > WHOLE_DIGITS) return digits - FRACTION_DIGITS;
    return are_whole || digits > FRACTION_DIGITS ? 0 : digits - FRACTION_DIGITS;
}

/* Gives STINTI_NO_COMPONENT if there is no room. */
static uint32_t add_counter(stinti_profile *profile, uint32_t name) {
    const char *text = profile->value_names.list.items[name];
    const int power = power_of_unit(profile, name);
    const size_t size = strlen(text) + 32, count = profile->components.count;
    char *label = STINTI_NEW(&profile->arena, char, size);
    if (!label) return STINTI_NO_COMPONENT;
    snprintf(label, size, power ? "%s%s/1e%d" : "%s%s",
             stinti_find_component(profile, text) == STINTI_NO_COMPONENT ? "" : "values.", text, power);
    const stinti_column column = {
        .label = label, .unit = STINT_EVENTS, .available = true, .total = STINT_UNAVAILABLE};
    if (stinti_add_component(profile, &column) != count) return STINTI_NO_COMPONENT;
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        const stinti_value *value = stinti_find_value(&profile->regions.items[i], name);
        stinti_metric *metric = value ? stinti_add_metric(profile, i, (uint32_t)count) : NULL;
        if (!metric) continue;
        if (value->noted.non_finite || !stinti_has_sum(&value->noted) || value->noted.sum < 0)
            profile->components.items[count].remark = "it leaves out negative sums, and what is not finite";
        metric->sum = metric->self = stinti_round((double)(weight_of(value) / powl(10, power)));
        /* With fewer laps than another, a counter would pass for partial. */
        metric->statistics.laps = 1;
        for (const stinti_metric *other = profile->regions.items[i].metrics; other; other = other->next)
            if (other->statistics.laps > metric->statistics.laps)
                metric->statistics.laps = other->statistics.laps;
    }
    return (uint32_t)count;
}

bool count_values(const stinti_profile *profile, const char *chosen, bool is_alone, stinti_profile *into,
                  uint32_t *component) {
    char bytes[64];
    stinti_buffer why = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_profile_init(into, &system_pages);
    bool is_whole = stinti_merge_run(into, profile, &why);
    for (uint32_t i = 0; is_whole && i < into->value_names.list.count; i++) {
        const char *name = into->value_names.list.items[i];
        const bool is_chosen = chosen && !strcmp(chosen, name);
        if (is_alone && !is_chosen) continue;
        const uint32_t counter = add_counter(into, i);
        if (counter == STINTI_NO_COMPONENT) {
            complain("the export has no room for the value %s", name);
            if (is_chosen) return false;
        } else if (is_chosen) {
            const stinti_column *column = &into->components.items[ *component = counter];
            if (strcmp(column->label, name) != 0) complain("the weights are %s", column->label);
            if (column->remark) complain("%s: %s", name, column->remark);
        }
    }
    if (into->arena.exhausted || !is_whole) complain("out of memory");
    return is_whole && !into->arena.exhausted;
}
