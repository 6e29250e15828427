/* Loads profiles with the command's reader, and finds things in them. */
#include "support.h"

#include "common/pages.h"
#include "read/parse.h"

#include <inttypes.h>

const stinti_profile *load_profile(const char *path) { return load_profile_with(path, NULL); }

const stinti_profile *load_profile_with(const char *path, const stinti_section_type *section) {
    const stinti_section_type *const sections[] = {section, NULL};
    static stinti_arena profiles = {&system_pages, NULL, NULL, false};
    stinti_profile *profile = STINTI_NEW(&profiles, stinti_profile, 1);
    const char *text = read_file(path);
    json_reader json;
    CHECK(profile);
    stinti_profile_init(profile, &system_pages);
    json_from_memory(&json, text, strlen(text));
    if (!parse_profile(&json, profile, sections))
        FAIL("%s:%" PRIu64 ":%" PRIu64 ": %s", path, json.place.line, json.place.column, json.error);
    json_release(&json);
    return profile;
}

const stinti_profile *quiet_profile(outcome run) {
    CHECK_EQUAL(run.status, 0);
    CHECK_TEXT(run.err, "");
    return load_profile("p.json");
}

/* A label may itself hold slashes, so each way of cutting the path is tried. */
static uint32_t find_path(const stinti_profile *profile, uint32_t parent, const char *path) {
    uint32_t found = stinti_find_region(profile, parent, path);
    for (const char *slash = path; found == STINTI_NO_REGION && (slash = strchr(slash, '/')); slash++) {
        uint32_t child = stinti_find_region(profile, parent, format_text("%.*s", (int)(slash - path), path));
        if (child != STINTI_NO_REGION) found = find_path(profile, child, slash + 1);
    }
    return found;
}

static const char *path_of(const stinti_profile *profile, uint32_t index) {
    const stinti_region *region = &profile->regions.items[index];
    if (region->parent == STINTI_NO_REGION) return region->label;
    return format_text("%s/%s", path_of(profile, region->parent), region->label);
}

bool has_region(const stinti_profile *profile, const char *path) {
    return find_path(profile, STINTI_NO_REGION, path) != STINTI_NO_REGION;
}

const stinti_region *region_at(const stinti_profile *profile, const char *path) {
    uint32_t index = find_path(profile, STINTI_NO_REGION, path);
    if (index != STINTI_NO_REGION) return &profile->regions.items[index];
    const char *paths = "";
    for (uint32_t i = 0; i < profile->regions.count && i < 40; i++)
        paths = format_text("%s\n  %s", paths, path_of(profile, i));
    FAIL("there is no region %s among these %zu:%s", path, profile->regions.count, paths);
}

bool has_metric(const stinti_profile *profile, const char *path, const char *component) {
    return stinti_find_metric(region_at(profile, path), stinti_find_component(profile, component));
}

const stinti_metric *metric_at(const stinti_profile *profile, const char *path, const char *component) {
    const stinti_metric *metric =
        stinti_find_metric(region_at(profile, path), stinti_find_component(profile, component));
    if (!metric) FAIL("the region %s has no metric %s", path, component);
    return metric;
}

const stinti_column *component_named(const stinti_profile *profile, const char *label) {
    uint32_t index = stinti_find_component(profile, label);
    if (index == STINTI_NO_COMPONENT) FAIL("there is no component %s", label);
    return &profile->components.items[index];
}
