/* Each region's part of a component, such that a viewer which adds them up counts nothing twice. */
#include "stacks.h"

#include "../common/message.h"

#include <stint/format/label.h>
#include <stint/format/marks.h>

region_weight *weigh_regions(stinti_arena *arena, const stinti_profile *profile, uint32_t component,
                             weighing how) {
    const stinti_column *column = &profile->components.items[component];
    bool counter = column->kind == STINT_COUNTER;
    region_weight *weights = STINTI_NEW(arena, region_weight, profile->regions.count + 1);
    for (size_t i = profile->regions.count; weights && i-- > 0;) {
        const stinti_region *region = &profile->regions.items[i];
        const stinti_metric *metric = stinti_measured(region, component);
        region_weight *weight = &weights[i]; /* so far, its total is that of its children */
        if (metric) {
            weight->own = stinti_saturating_add(metric->sum, -weight->total);
            /* Children on other threads come on top of a thread's own count, but a reading of the whole
             * process has them in it already. */
            if (counter && column->scope == STINT_THREAD) weight->own = stinti_max(weight->own, metric->self);
            if (counter || how == WEIGH_GROWTH) weight->own = stinti_max(weight->own, 0);
            weight->total = stinti_saturating_add(weight->total, weight->own);
        }
        if (region->parent != STINTI_NO_REGION)
            weights[region->parent].total =
                stinti_saturating_add(weights[region->parent].total, weight->total);
    }
    return weights;
}

bool has_laps(const stinti_profile *profile, uint32_t component) {
    for (size_t i = 0; i < profile->regions.count; i++)
        if (stinti_measured(&profile->regions.items[i], component)) return true;
    return false;
}

uint32_t default_component(const stinti_profile *profile) {
    uint32_t wall_clock = stinti_find_component(profile, "wall_clock");
    if (has_laps(profile, wall_clock)) return wall_clock;
    for (uint32_t i = 0; i < profile->components.count; i++)
        if (has_laps(profile, i)) return i;
    return STINTI_NO_COMPONENT;
}

bool require_laps(const stinti_profile *profile, uint32_t component) {
    if (has_laps(profile, component)) return true;
    const stinti_column *column =
        component == STINTI_NO_COMPONENT ? NULL : &profile->components.items[component];
    if (!column)
        complain("nothing to export: the profile has no measured region");
    else if (!column->available && column->remark)
        complain("nothing to export: %s is unavailable: %s", column->label, column->remark);
    else
        complain("nothing to export: no region has a lap of %s", column->label);
    return false;
}

const char *caveat_of(const stinti_profile *profile, const stinti_region *region, uint32_t component) {
    if (stinti_is_uncounted(region)) return NULL;
    return stinti_mark_word(
        stinti_figure_of(profile, region, stinti_find_metric(region, component), STINTI_FIGURE_SUM).marks);
}

static int count_bytes(void *total, const char *bytes, size_t size) {
    (void)bytes;
    *(size_t *)total += size;
    return 0;
}

char *frame_name(stinti_arena *arena, const char *label) {
    if (!*label) label = "(empty)";
    char discarded[256];
    size_t size = 1;
    stinti_buffer out = stinti_buffer_on(discarded, sizeof discarded, count_bytes, &size);
    stinti_put_label(&out, label);
    stinti_flush(&out);

    char *name = STINTI_NEW(arena, char, size);
    if (!name) return NULL;
    out = stinti_buffer_on(name, size, NULL, NULL);
    stinti_put_label(&out, label);
    return name;
}

bool release_scratch(stinti_arena *arena) {
    bool enough = !arena->exhausted;
    if (!enough) complain("out of memory");
    stinti_arena_release(arena);
    return enough;
}
