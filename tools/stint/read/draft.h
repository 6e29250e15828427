/* A profile as its file spells it. Keys and regions may come in any order, so a reference to a region or a
 * component keeps the file's id or name until the whole file has been read. */
#ifndef STINT_READ_DRAFT_H
#define STINT_READ_DRAFT_H

#include "json.h"

#include <stint/profile/profile.h>

enum { PROFILE_MAX_REGIONS = 10000000, PROFILE_MAX_DEPTH = 65536 };

typedef struct {
    stinti_region region; /* `parent` is an id, and each metric's `component` is an index into `names` */
    uint32_t id;
    uint32_t index, depth; /* in the profile, once it is there */
    bool waiting;          /* for its ancestors to get there */
    json_place place;
} draft_region;

/* A component that a metric or a window names, or a key of the file itself. */
typedef struct {
    const char *label;
    json_place place;
    uint32_t index; /* of a component in the profile */
} draft_name;

typedef struct profile_draft {
    json_reader *json;
    stinti_profile *profile;
    const stinti_section_type *const *section_types;
    stinti_arena scratch; /* for what the profile does not keep */
    STINTI_LIST(draft_region) regions;
    STINTI_LIST(draft_name) names, keys;
    bool is_stint, has_version;
} profile_draft;

/* Passes on what an arena gave, and stops the reading if that is NULL. */
static inline void *check_memory(profile_draft *draft, void *memory) {
    if (!memory) json_fail(draft->json, "out of memory");
    return memory;
}

#endif
