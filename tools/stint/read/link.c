/* Turns the file's ids and names into the profile's indices. */
#include "../common/built_in.h"
#include "draft.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_ids(const void *left, const void *right) {
    uint32_t a = ((const draft_region *)left)->id, b = ((const draft_region *)right)->id;
    return (a > b) - (a < b);
}

static void sort_regions(profile_draft *draft) {
    draft_region *regions = draft->regions.items;
    size_t count = draft->regions.count, sorted = 1;
    while (sorted < count && regions[sorted - 1].id < regions[sorted].id) sorted++;
    if (sorted >= count) return;
    qsort(regions, count, sizeof *regions, compare_ids);
    for (size_t i = 1; i < count; i++)
        if (regions[i - 1].id == regions[i].id)
            json_fail_at(draft->json, regions[i].place, "two regions have the id %" PRIu32, regions[i].id);
}

static draft_region *find_region(const profile_draft *draft, uint32_t id) {
    if (id < draft->regions.count && draft->regions.items[id].id == id) return &draft->regions.items[id];
    if (id == STINTI_NO_REGION || !draft->regions.count) return NULL;
    draft_region key = {.id = id};
    return bsearch(&key, draft->regions.items, draft->regions.count, sizeof key, compare_ids);
}

static void link_names(profile_draft *draft) {
    for (size_t i = 0; i < draft->names.count; i++) {
        draft_name *name = &draft->names.items[i];
        name->index = stinti_find_component(draft->profile, name->label);
        stinti_column column;
        if (name->index == STINTI_NO_COMPONENT && describe_built_in(name->label, &column))
            name->index = stinti_add_component(draft->profile, &column);
        if (name->index == STINTI_NO_COMPONENT)
            json_fail_at(draft->json, name->place, "\"%.50s\" is not among the \"components\"", name->label);
    }
}

/* Gives the metrics in the order of the components. */
static stinti_metric *link_metrics(const profile_draft *draft, stinti_metric *metrics) {
    stinti_metric *first = NULL;
    for (stinti_metric *metric = metrics, *next; metric; metric = next) {
        next = metric->next;
        metric->component = draft->names.items[metric->component].index;
        const stinti_column *column = &draft->profile->components.items[metric->component];
        if (!column->available) continue;
        if (column->kind == STINT_GAUGE) metric->self = 0;
        stinti_metric **link = &first;
        while (*link && (*link)->component < metric->component) link = &(*link)->next;
        metric->next = *link;
        *link = metric;
    }
    return first;
}

/* Its parent, if it has one, is in the profile already. */
static void add_region(profile_draft *draft, draft_region *region) {
    stinti_profile *profile = draft->profile;
    const draft_region *parent = find_region(draft, region->region.parent);
    size_t count = profile->regions.count;
    region->depth = parent ? parent->depth + 1 : 1;
    region->index =
        stinti_add_region(profile, parent ? parent->index : STINTI_NO_REGION, region->region.label);
    if (region->depth > PROFILE_MAX_DEPTH)
        json_fail_at(draft->json, region->place, "regions nest deeper than the limit of %d",
                     PROFILE_MAX_DEPTH);
    if (region->index == STINTI_NO_REGION)
        json_fail(draft->json, "out of memory");
    else if (region->index != count)
        json_fail_at(draft->json, region->place, "two regions of one parent have the label \"%.200s\"",
                     region->region.label);
    if (draft->json->failed) return;
    stinti_region *added = &profile->regions.items[count], place = *added;
    *added = region->region;
    added->label = place.label;
    added->parent = place.parent;
    added->hash = place.hash;
    added->metrics = link_metrics(draft, added->metrics);
}

static void link_regions(profile_draft *draft) {
    json_reader *json = draft->json;
    STINTI_LIST(size_t) waiting = {0};
    for (size_t i = 0; i < draft->regions.count && !json->failed; i++) {
        draft_region *region = &draft->regions.items[i];
        while (region && region->index == STINTI_NO_REGION && !json->failed) {
            draft_region *parent = find_region(draft, region->region.parent);
            if (region->waiting)
                json_fail_at(json, region->place,
                             "region %" PRIu32 " is its own ancestor: its parents form a cycle", region->id);
            if (!parent && region->region.parent != STINTI_NO_REGION)
                json_fail_at(json, region->place,
                             "region %" PRIu32 " has the parent %" PRIu32 ", which is no region's id",
                             region->id, region->region.parent);
            size_t *slot = check_memory(draft, STINTI_APPEND(&draft->scratch, waiting));
            if (slot) *slot = (size_t)(region - draft->regions.items);
            region->waiting = true;
            region = parent;
        }
        while (waiting.count && !json->failed)
            add_region(draft, &draft->regions.items[waiting.items[--waiting.count]]);
    }
}

static void link_reference(profile_draft *draft, uint32_t *reference, const char *owner, json_place place) {
    const draft_region *region = find_region(draft, *reference);
    if (region)
        *reference = region->index;
    else if (*reference != STINTI_NO_REGION)
        json_fail_at(draft->json, place, "\"%s\" names the region %" PRIu32 ", which is no region's id",
                     owner, *reference);
}

static void link_references(profile_draft *draft) {
    stinti_profile *profile = draft->profile;
    link_reference(draft, &profile->memory.peak_region, "memory", draft->memory_place);
    link_reference(draft, &profile->heap.peak_region, "heap", draft->heap_place);
    for (size_t i = 0; i < profile->series.count; i++) {
        stinti_point *point = &profile->series.items[i];
        link_reference(draft, &point->region, "series", draft->series_place);
        for (size_t k = 0; k < point->threads.count; k++)
            link_reference(draft, &point->threads.items[k].region, "series", draft->series_place);
    }
    for (size_t i = 0; i < profile->timeline.count; i++)
        link_reference(draft, &profile->timeline.items[i].region, "timeline", draft->timeline_place);
    for (size_t i = 0; i < profile->windows.count; i++) {
        for (size_t e = 0; e < profile->windows.items[i].entries.count; e++) {
            stinti_window_entry *entry = &profile->windows.items[i].entries.items[e];
            link_reference(draft, &entry->region, "windows", draft->windows_place);
            entry->component = draft->names.items[entry->component].index;
        }
    }
}

void link_draft(profile_draft *draft) {
    void (*const steps[])(profile_draft *) = {link_names, sort_regions, link_regions, link_references};
    for (size_t i = 0; i < STINTI_COUNT_OF(steps) && !draft->json->failed; i++) steps[i](draft);
}
