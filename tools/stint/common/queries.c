/* What several subcommands ask of a profile. */
#include "queries.h"

#include <stint/profile/values.h>

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

uint32_t find_typed_component(const stinti_profile *profile, const char *label) {
    uint32_t found = stinti_find_component(profile, label);
    for (uint32_t i = 0; found == STINTI_NO_COMPONENT && i < profile->components.count; i++)
        if (!strcasecmp(profile->components.items[i].label, label)) found = i;
    return found;
}

static const char value_prefix[] = "values.";

uint32_t find_typed_value(const stinti_profile *profile, const char *name) {
    if (stinti_find_component(profile, name) != STINTI_NO_COMPONENT) return STINTI_NO_INDEX;
    uint32_t found = stinti_find_value_name(profile, name);
    if (found != STINTI_NO_INDEX || strncmp(name, value_prefix, strlen(value_prefix)) != 0) return found;
    return stinti_find_value_name(profile, name + strlen(value_prefix));
}

bool is_measured(const stinti_profile *profile, uint32_t component) {
    for (size_t i = 0; i < profile->regions.count; i++)
        if (stinti_find_metric(&profile->regions.items[i], component)) return true;
    return false;
}

void put_measured_components(stinti_buffer *out, const stinti_profile *profile) {
    const char *separator = "";
    for (uint32_t i = 0; i < profile->components.count; i++) {
        if (!is_measured(profile, i)) continue;
        stinti_put(out, separator);
        stinti_put(out, profile->components.items[i].label);
        separator = ", ";
    }
    for (size_t i = 0; i < profile->value_names.list.count; i++, separator = ", ") {
        const char *name = profile->value_names.list.items[i];
        stinti_put(out, separator);
        if (find_typed_value(profile, name) != i) stinti_put(out, value_prefix);
        stinti_put(out, name);
    }
}

int64_t time_of(const stinti_profile *profile) {
    const stinti_run *run = &profile->run;
    return stinti_max(run->ranks.members ? run->ranks.highest : run->total.wall, 0);
}

const char *describe_shortfall(const stinti_run *run, char *room, size_t size) {
    if (run->ended == STINTI_ENDED_RUNNING) return "was still running";
    if (run->ended == STINTI_ENDED_SIGNAL) return "was ended by a signal";
    if (run->status <= 0) return NULL;
    snprintf(room, size, "failed with exit status %" PRId64, run->status);
    return room;
}
