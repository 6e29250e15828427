#include "../parts.h"

#include "../../common/built_in.h"
#include "../../common/message.h"
#include "../../common/pages.h"
#include "../../common/paths.h"
#include "../../read/read.h"
#include "../obstacles.h"

#include <stint/format/stacks.h>
#include <stint/profile/merge.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A server may change its user, so anyone may write in the inner folder. The outer one hides its name. */
bool make_folder(char folder[FOLDER_ROOM]) {
    const char *base = getenv("TMPDIR");
    if (!base || *base != '/' || strlen(base) > FOLDER_ROOM / 2 || access(base, W_OK)) base = "/tmp";
    int length = snprintf(folder, FOLDER_ROOM, "%s/stint-record-XXXXXX", base);
    if (mkdtemp(folder) && !chmod(folder, 0711)) {
        snprintf(folder + length, FOLDER_ROOM - (size_t)length, "/XXXXXX");
        if (mkdtemp(folder) && !chmod(folder, 01733)) return true;
    }
    complain("cannot make a folder in %s: %s; set TMPDIR to another place", base, strerror(errno));
    return false;
}

/* It is renamed first, so that a process that outlives the command adds nothing more. */
void remove_folder(char folder[FOLDER_ROOM]) {
    char closed[FOLDER_ROOM + 1];
    snprintf(closed, sizeof closed, "%s-", folder);
    DIR *files = rename(folder, closed) ? NULL : opendir(closed);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        unlinkat(dirfd(files), entry->d_name, 0);
    if (files) closedir(files);
    rmdir(closed);
    *strrchr(folder, '/') = '\0';
    rmdir(folder);
}

/* What was outside every region is now in the program's row, which is the first. */
static void shift_region(void *record, const stinti_field *field, void *unused STINTI_UNUSED) {
    if (field->type == STINTI_FIELD_REGION)
        stinti_set_number(record, field, (uint32_t)(stinti_get_number(record, field) + 1));
}

static void shift_regions(void *record, const stinti_field *fields) {
    for (; *fields->key; fields++) stinti_visit_numbers(record, fields, shift_region, NULL);
}

static void add_figure(stinti_profile *profile, const char *label, int64_t figure) {
    stinti_column column;
    if (figure < 0 || !describe_built_in(label, &column)) return;
    uint32_t component = stinti_add_component(profile, &column);
    stinti_metric *metric =
        component == STINTI_NO_COMPONENT ? NULL : stinti_add_metric(profile, 0, component);
    if (!metric) return;
    if (column.scope == STINT_PROCESS) profile->components.items[component].total = figure;
    metric->statistics = stinti_statistics_of(figure);
    metric->sum = metric->self = figure;
    if (column.kind == STINT_GAUGE) metric->peak = figure;
    for (size_t i = 1; i < profile->regions.count; i++) {
        const stinti_metric *inner = stinti_measured(&profile->regions.items[i], component);
        if (inner && !profile->regions.items[i].parent)
            metric->self = stinti_max(0, metric->self - inner->sum);
    }
}

void add_program_row(stinti_profile *profile) {
    stinti_run *run = &profile->run;
    const stinti_region *regions = profile->regions.items;
    size_t count = profile->regions.count;
    memset(&profile->regions, 0, sizeof profile->regions);
    profile->slots = NULL;
    profile->slot_count = 0;
    stinti_add_region(profile, STINTI_NO_REGION, run->command.count ? base_name(run->command.items[0]) : "?");
    for (size_t i = 0; i < count && !profile->arena.exhausted; i++) {
        uint32_t index = stinti_add_region(profile, regions[i].parent + 1, regions[i].label);
        if (index == STINTI_NO_REGION) return;
        stinti_region *region = &profile->regions.items[index], placed = *region;
        *region = regions[i];
        region->parent = placed.parent;
        region->hash = placed.hash;
    }
    if (profile->arena.exhausted) return;
    shift_regions(profile, stinti_profile_fields);
    for (size_t i = 0; i < profile->sections.count; i++)
        shift_regions(profile->sections.items[i].data, profile->sections.items[i].type->fields);
    stinti_stacks *stacks = stinti_find_stacks(profile);
    for (size_t i = 0; stacks && i < stacks->nodes.count; i++)
        if (stacks->nodes.items[i].parent != STINTI_NO_INDEX)
            stacks->nodes.items[i].region = STINTI_NO_REGION;

    profile->regions.items[0].count = profile->regions.items[0].threads = 1;
    profile->regions.items[0].open = run->ended == STINTI_ENDED_RUNNING;
    add_figure(profile, "wall_clock", run->total.wall);
    add_figure(profile, "cpu_clock", stinti_add_figures(run->total.user, run->total.system));
    add_figure(profile, "peak_rss", profile->memory.peak);
    /* The estimate of the overhead is of regions alone. */
    run->outside = run->overhead = STINT_UNAVAILABLE;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* What following the heap costs is in the samples too, and is told from the program's own work. Our malloc
 * keeps its name where it calls the real one. */
static void name_own_frames(stinti_profile *part) {
    stinti_stacks *stacks = stinti_find_stacks(part);
    for (size_t i = 0; stacks && i < stacks->nodes.count; i++) {
        const stinti_stacks_node *node = &stacks->nodes.items[i];
        stinti_stacks_frame *frame =
            node->frame == STINTI_NO_INDEX ? NULL : &stacks->frames.items[node->frame];
        if (!frame || frame->module == STINTI_NO_INDEX) continue;
        if (!strncmp(frame->symbol, "stinti_", strlen("stinti_")) ||
            (node->values[STINTI_STACK_SAMPLES] &&
             strstr(stacks->modules.items[frame->module].path, "/libstint-record")))
            frame->name = "[stint]";
    }
}

/* Gives whether it was only a checkpoint. */
static bool add_part(stinti_profile *all, const char *path) {
    char bytes[512];
    stinti_buffer why = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_profile part;
    if (!read_profile(path, &part)) return false;
    name_own_frames(&part);
    add_program_row(&part);
    bool is_checkpoint = part.run.ended == STINTI_ENDED_RUNNING;
    if (!all->regions.count) {
        stinti_profile_release(all);
        *all = part;
        return is_checkpoint;
    }
    if (!stinti_merge_run(all, &part, &why))
        complain("cannot add %s: %s", part.regions.count ? part.regions.items[0].label : path,
                 stinti_buffer_text(&why));
    stinti_profile_release(&part);
    return is_checkpoint;
}

static void explain_obstacle(stinti_profile *all, const char *name) {
    static const char *const causes[OBSTACLES] = {
        [IS_STATIC] = "is linked statically. Link it dynamically, or include <stint/stacks.h>",
        [IS_PRIVILEGED] = "is set-uid or has other privileges, so the loader preloads no library into it",
        [IS_GO] = "is written in Go, which takes the sampler's signal and has its own heap. Use Go's pprof",
        [IS_FOREIGN] = "was built for another processor or C library than stint was"};
    char note[512];
    if (name[0] <= '0' || name[0] >= '0' + OBSTACLES || !name[1]) return;
    snprintf(note, sizeof note, "%s has no stacks: it %s.", name + 2, causes[name[0] - '0']);
    stinti_profile_add_text(all, &all->run.notes, note);
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return compare_names((*a)->d_name, (*b)->d_name);
}

/* A part's name begins with its time, so programs are in the order in which they began, and notes are last.
 */
size_t gather_parts(const char *folder, stinti_profile *all) {
    struct dirent **entries = NULL;
    size_t checkpoints = 0;
    int count = scandir(folder, &entries, NULL, by_name);
    stinti_profile_init(all, &system_pages);
    if (count < 0) complain("cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char path[PART_PATH_ROOM];
        const char *name = entries[i]->d_name;
        snprintf(path, sizeof path, "%s/%s", folder, name);
        if (!strncmp(name, OBSTACLE_PREFIX, strlen(OBSTACLE_PREFIX)))
            explain_obstacle(all, name + strlen(OBSTACLE_PREFIX));
        else if (*name != '.' && ends_with(name, PART_SUFFIX))
            checkpoints += add_part(all, path);
        free(entries[i]);
    }
    free((void *)entries);
    return checkpoints;
}
