#include "part.h"

#include "../../common/pages.h"
#include "../../read/parse.h"
#include "../../read/sections.h"

#include <stdlib.h>

bool open_part(pool_part log, process_part *part) {
    logged_process *process = &part->process;
    stinti_log_cursor cursor = stinti_cursor_in_log(log.blocks, log.count ? 1 : 0);
    while (stinti_next_logged(&cursor)) {
        if (!stinti_take_logged(&cursor, LOGGED_PROCESS, process, sizeof *process)) continue;
        size_t length = (size_t)stinti_min((int64_t)(cursor.size - sizeof *process), NAME_ROOM - 1);
        memset(part->name, 0, sizeof part->name);
        memcpy(part->name, (const char *)cursor.words + sizeof *process, length);
        if (!*part->name) *part->name = '?';
        int64_t *const figures[] = {&process->began,          &process->ended,     &process->before.user,
                                    &process->before.system,  &process->used.user, &process->used.system,
                                    &process->inherited_peak, &process->peak,      &process->loading};
        for (size_t i = 0; i < STINTI_COUNT_OF(figures); i++) *figures[i] = stinti_plausible(*figures[i]);
        if (process->pid <= 0 || process->pid > INT32_MAX) process->is_in_namespace = true;
        part->log = log;
        stinti_read_totals(log.blocks, log.count, &part->totals);
        return true;
    }
    return false;
}

cpu_times cpu_of_part(const process_part *part) {
    cpu_times used = part->process.state == PROCESS_RUNS ? part->seen_cpu : part->process.used;
    return (cpu_times){stinti_max(used.user - part->process.before.user, 0),
                       stinti_max(used.system - part->process.before.system, 0)};
}

int64_t peak_of_part(const process_part *part) {
    int64_t sampled = part->totals.samples.peak_resident;
    return stinti_max(stinti_max(part->process.peak, part->seen_peak),
                      sampled > part->process.inherited_peak ? sampled : 0);
}

void read_stacks_of_part(const process_part *part, stinti_namer *namer, stinti_profile *profile) {
    cpu_times cpu = cpu_of_part(part);
    stinti_profile_init(profile, &system_pages);
    const stinti_log_request request = {.blocks = part->log.blocks,
                                        .count = part->log.count,
                                        .namer = namer,
                                        .top = stinti_add_region(profile, STINTI_NO_REGION, part->name),
                                        .wants_samples = true,
                                        .wants_heap = true,
                                        .now = part->process.state == PROCESS_RUNS ? part->last_seen
                                                                                   : part->process.ended,
                                        .cpu = cpu.user + cpu.system,
                                        .peak = peak_of_part(part),
                                        .code_namer = part->code_namer};
    if (request.top != STINTI_NO_REGION) stinti_read_log(&request, profile);
}

/* What was outside every region is now in the program's row, which is the first. */
static void shift_region(void *record, const stinti_field *field, void *unused STINTI_UNUSED) {
    if (field->type == STINTI_FIELD_REGION)
        stinti_set_number(record, field, (uint32_t)(stinti_get_number(record, field) + 1));
}

static void shift_regions(void *record, const stinti_field *fields) {
    for (; *fields->key; fields++) stinti_visit_numbers(record, fields, shift_region, NULL);
}

static void put_under_program(stinti_profile *profile, const char *name) {
    const stinti_region *regions = profile->regions.items;
    size_t count = profile->regions.count;
    memset(&profile->regions, 0, sizeof profile->regions);
    profile->slots = NULL;
    profile->slot_count = 0;
    stinti_add_region(profile, STINTI_NO_REGION, name);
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
}

/* The process may begin to write over that side as soon as it has given another profile. */
static bool read_latest_profile(const process_part *part, stinti_profile *profile) {
    const stinti_section_type *types[16] = {NULL};
    process_part latest, later;
    logged_piece piece;
    if (!open_part(part->log, &latest)) return false;
    uint64_t side = latest.process.profiles % 2, size = latest.process.profile_sizes[side];
    char *text =
        size / STINTI_BLOCK_SIZE < part->log.count ? calloc(size / PIECE_SIZE + 1, PIECE_SIZE) : NULL;
    if (!text) return false;
    for (stinti_log_cursor cursor = stinti_cursor_in_log(part->log.blocks, part->log.count);
         stinti_next_logged(&cursor);)
        if (stinti_take_logged(&cursor, LOGGED_PIECE, &piece, sizeof piece) && piece.side == side &&
            piece.number <= size / PIECE_SIZE)
            memcpy(text + (size_t)piece.number * PIECE_SIZE, piece.bytes, PIECE_SIZE);
    for (size_t i = 0, count = 0; known_sections[i] && count + 1 < STINTI_COUNT_OF(types); i++)
        if (strcmp(known_sections[i]->key, stinti_stacks_section.key) != 0)
            types[count++] = known_sections[i];
    json_reader json;
    json_from_memory(&json, text, size);
    bool is_whole = open_part(part->log, &later) && later.process.profiles == latest.process.profiles &&
                    parse_profile(&json, profile, types);
    json_release(&json);
    free(text);
    return is_whole;
}

bool read_regions_of_part(const process_part *part, stinti_profile *profile) {
    for (int tries = 0; part->process.profiles && tries < 3; tries++) {
        stinti_profile_init(profile, &system_pages);
        bool is_read = read_latest_profile(part, profile);
        if (is_read) put_under_program(profile, part->name);
        if (is_read && !profile->arena.exhausted) return true;
        stinti_profile_release(profile);
    }
    return false;
}
