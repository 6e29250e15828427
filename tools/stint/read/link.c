/* Turns the file's ids and names into the profile's indices. */
#include "link.h"

#include "../common/built_in.h"
#include "fields.h"

#include <stint/profile/merge_fields.h>

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_TAGS = 4096, MAX_WINDOW_VALUES = 16384 };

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
        if (column->kind == STINT_GAUGE)
            metric->self = 0;
        else
            metric->level = (stinti_level){0};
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

static const draft_name *find_key(const profile_draft *draft, const char *key) {
    for (size_t i = 0; i < draft->keys.count; i++)
        if (!strcmp(draft->keys.items[i].label, key)) return &draft->keys.items[i];
    return NULL;
}

/* Where the value of one of the file's own keys begins. */
static json_place place_of(const profile_draft *draft, const char *key) {
    const draft_name *found = find_key(draft, key);
    return found ? found->place : (json_place){1, 1};
}

typedef struct {
    profile_draft *draft;
    const char *owner;
} reference_context;

static void link_reference(void *record, const stinti_field *field, void *opaque) {
    const reference_context *context = opaque;
    profile_draft *draft = context->draft;
    if (field->type != STINTI_FIELD_REGION && field->type != STINTI_FIELD_COMPONENT) return;
    uint32_t *reference = STINTI_MEMBER(uint32_t, record, field);
    if (*reference == UINT32_MAX) return;
    const draft_region *region = find_region(draft, *reference);
    if (field->type == STINTI_FIELD_COMPONENT)
        *reference = draft->names.items[*reference].index;
    else if (region)
        *reference = region->index;
    else
        json_fail_at(draft->json, place_of(draft, context->owner),
                     "\"%s\" names the region %" PRIu32 ", which is no region's id", context->owner,
                     *reference);
}

static void link_references(profile_draft *draft) {
    stinti_profile *profile = draft->profile;
    for (const stinti_field *field = stinti_profile_fields; *field->key; field++)
        stinti_visit_numbers(profile, field, link_reference, &(reference_context){draft, field->key});
    for (size_t i = 0; i < profile->sections.count; i++) {
        const stinti_section *section = &profile->sections.items[i];
        for (const stinti_field *field = section->type->fields; *field->key; field++)
            stinti_visit_numbers(section->data, field, link_reference,
                                 &(reference_context){draft, section->type->key});
    }
}

static void check_span(profile_draft *draft, const char *key, size_t item, int64_t start, int64_t end) {
    int64_t length;
    if (end < start || __builtin_sub_overflow(end, start, &length))
        json_fail_at(draft->json, place_of(draft, key),
                     "in item %zu of \"%s\", \"start\" and \"end\" do not make a span of time", item + 1,
                     key);
}

static void complete_run(profile_draft *draft) {
    stinti_profile *profile = draft->profile;
    stinti_run *run = &profile->run;
    if (!run->processes) json_fail_at(draft->json, place_of(draft, "run"), "\"runs\" cannot be 0");
    if (run->tags.count > MAX_TAGS)
        json_fail_at(draft->json, place_of(draft, "run"), "more tags than the limit of %d", MAX_TAGS);
    for (size_t i = 0; i < run->tags.count && !draft->json->failed; i++)
        if (stinti_find_tag(run, run->tags.items[i].key) != &run->tags.items[i])
            json_fail_at(draft->json, place_of(draft, "run"), "\"tags\" has the key \"%.50s\" twice",
                         run->tags.items[i].key);
    complete_spread(&run->ranks, run->total.wall);
    profile->heap.counted = find_key(draft, "heap");
    for (size_t i = 0; i < profile->timeline.count; i++)
        check_span(draft, "timeline", i, profile->timeline.items[i].start, profile->timeline.items[i].end);
    for (size_t i = 0; i < profile->windows.count; i++) {
        check_span(draft, "windows", i, profile->windows.items[i].start, profile->windows.items[i].end);
        if (profile->windows.items[i].values.count > MAX_WINDOW_VALUES)
            json_fail_at(draft->json, place_of(draft, "windows"),
                         "a window has more values than the limit of %d", MAX_WINDOW_VALUES);
    }
}

static void check_sections(profile_draft *draft) {
    for (size_t i = 0; i < draft->profile->sections.count; i++) {
        const stinti_section *section = &draft->profile->sections.items[i];
        const char *fault = section->type->check ? section->type->check(draft->profile, section->data) : NULL;
        if (fault) json_fail_at(draft->json, place_of(draft, section->type->key), "%s", fault);
    }
}

/* Merges the parts that a rank without their type had to leave apart. */
static void join_sections(profile_draft *draft) {
    stinti_profile *profile = draft->profile;
    stinti_merger merger = {.into = profile, .from = profile, .rank = STINT_UNAVAILABLE};
    size_t kept = 0, count = profile->sections.count;
    for (size_t i = 0; i < count; i++) {
        stinti_section section = profile->sections.items[i];
        profile->sections.count = kept;
        if (!stinti_section_named(profile, section.type->key)) {
            profile->sections.items[kept++] = section;
            continue;
        }
        if (!merger.regions) {
            merger.regions =
                check_memory(draft, STINTI_NEW(&draft->scratch, uint32_t, profile->regions.count));
            if (!merger.regions) return;
            for (uint32_t region = 0; region < profile->regions.count; region++)
                merger.regions[region] = region;
            for (size_t component = 0; component < STINTI_MAX_COMPONENTS; component++)
                merger.components[component] = (uint16_t)component;
        }
        stinti_merge_section(&merger, &section);
    }
    profile->sections.count = kept;
}

void link_draft(profile_draft *draft) {
    void (*const steps[])(profile_draft *) = {link_names,   sort_regions,   link_regions, link_references,
                                              complete_run, check_sections, join_sections};
    for (size_t i = 0; i < STINTI_COUNT_OF(steps) && !draft->json->failed; i++) steps[i](draft);
}
