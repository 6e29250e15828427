#include "subject.h"

#include "common/pages.h"
#include "read/parse.h"

#include <stint/format/stacks.h>

#include <fnmatch.h>

static stinti_profile profile;
static const stinti_stacks *stacks;
static STINTI_LIST(const char *) texts; /* of the nodes */

static const char *path_of(uint32_t index) {
    if (index == STINTI_NO_REGION) return "";
    const stinti_region *region = &profile.regions.items[index];
    return format_text("%s%s%s", path_of(region->parent), region->parent == STINTI_NO_REGION ? "" : "/",
                       region->label);
}

const stinti_stacks *load_stacks(const char *path) {
    static const stinti_section_type *const types[] = {&stinti_stacks_section, NULL};
    const char *text = read_file(path);
    json_reader json;
    stinti_profile_init(&profile, &system_pages);
    json_from_memory(&json, text, strlen(text));
    if (!parse_profile(&json, &profile, types)) FAIL("%s: %s", path, json.error);
    json_release(&json);
    CHECK((stacks = stinti_find_stacks(&profile)));
    texts.count = 0;
    for (size_t i = 0; i < stacks->nodes.count; i++) {
        const stinti_stacks_node *node = &stacks->nodes.items[i];
        const char **line = STINTI_APPEND(&profile.arena, texts);
        CHECK(line);
        if (node->parent == STINTI_NO_INDEX)
            *line = format_text("%s:", path_of(node->region));
        else
            *line = format_text("%s%s%s", texts.items[node->parent],
                                stacks->nodes.items[node->parent].parent == STINTI_NO_INDEX ? "" : ";",
                                stinti_name_of_frame(&stacks->frames.items[node->frame]));
    }
    double process = (double)(profile.run.total.user + profile.run.total.system) / 1e6;
    CHECK_BETWEEN(time_in("*"), process - 0.001, process * 1.05 + 10); /* other threads go on meanwhile */
    return stacks;
}

double time_in(const char *pattern) {
    int64_t sum = 0;
    for (size_t i = 0; i < texts.count; i++)
        if (!fnmatch(pattern, texts.items[i], 0)) sum += stacks->nodes.items[i].values[STINTI_STACK_CPU];
    return (double)sum / 1e6;
}

outcome check_success(outcome run) {
    if (run.status) FAIL("status %d: %s", run.status, run.err);
    failure_context = run.err;
    return run;
}
