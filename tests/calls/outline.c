/* Runs an instrumented program, and describes its profile in a few lines. */
#include "outline.h"

#include <inttypes.h>
#include <stdlib.h>

outcome last_run;

const stinti_profile *profile_of(const char *program, const char *argument, const char *setting) {
    const char *emulator = getenv("SUBJECT_EMULATOR");
    last_run = RUN("STINT_OUTPUT=p.json", setting ? setting : "STINT_VIEW=tree", emulator ? emulator : "env",
                   program, argument);
    CHECK_EQUAL(last_run.status, 0);
    return load_profile("p.json");
}

static const char *describe_children(const stinti_profile *profile, uint32_t parent) {
    const char *text = "";
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        const stinti_region *region = &profile->regions.items[i];
        if (region->parent != parent) continue;
        const char *inner = describe_children(profile, i);
        text = format_text("%s%s%s %" PRIu64, text, *text ? ", " : "", region->label, region->count);
        if (region->unfinished) text = format_text("%s!%" PRIu64, text, region->unfinished);
        if (*inner) text = format_text("%s (%s)", text, inner);
    }
    return text;
}

const char *outline_under(const stinti_profile *profile, const char *path) {
    return describe_children(profile, path ? (uint32_t)(region_at(profile, path) - profile->regions.items)
                                           : STINTI_NO_REGION);
}

uint64_t calls_of(const stinti_profile *profile, const char *label) {
    uint64_t calls = 0;
    for (size_t i = 0; i < profile->regions.count; i++)
        if (!strcmp(profile->regions.items[i].label, label)) calls += profile->regions.items[i].count;
    return calls;
}
