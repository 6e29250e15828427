/* A profile as its file spells it. Keys and regions may come in any order, so a reference to a region or a
 * component keeps the file's id or name until the whole file has been read. */
#ifndef STINT_READ_DRAFT_H
#define STINT_READ_DRAFT_H

#include "parse.h"

typedef struct {
    stinti_region region; /* `parent` is an id, and each metric's `component` is an index into `names` */
    uint32_t id;
    uint32_t index, depth; /* in the profile, once it is there */
    bool waiting;          /* for its ancestors to get there */
    json_place place;
} draft_region;

/* A component that a metric or a window names. */
typedef struct {
    const char *label;
    json_place place;
    uint32_t index; /* in the profile */
} draft_name;

typedef struct {
    json_reader *json;
    stinti_profile *profile;
    member_reader read_other;
    stinti_arena scratch; /* for what the profile does not keep */
    STINTI_LIST(draft_region) regions;
    STINTI_LIST(draft_name) names;
    json_place memory_place, heap_place, series_place, timeline_place, windows_place;
    bool is_stint, has_version;
} profile_draft;

/* How the value under one key is read into the member at `offset`, unless it is absent or null. */
typedef struct {
    const char *key;
    void (*read)(profile_draft *draft, void *member);
    size_t offset;
    bool required;
} key_rule;

#define OPTIONAL(type, member, key, read) \
    { key, read, offsetof(type, member), false }
#define REQUIRED(type, member, key, read) \
    { key, read, offsetof(type, member), true }
#define READ_FIELDS(draft, what, fields, into) read_fields(draft, what, fields, STINTI_COUNT_OF(fields), into)

/* fields.c. `what` names the object in messages. Gives the place where it begins. */
json_place read_fields(profile_draft *draft, const char *what, const key_rule *fields, size_t count,
                       void *into);
void read_figure_field(profile_draft *draft, void *member);       /* int64_t */
void read_tally_field(profile_draft *draft, void *member);        /* uint64_t */
void read_flag_field(profile_draft *draft, void *member);         /* bool */
void read_text_field(profile_draft *draft, void *member);         /* const char * */
void read_texts_field(profile_draft *draft, void *member);        /* stinti_texts */
void read_id_field(profile_draft *draft, void *member);           /* uint32_t */
void read_spread_field(profile_draft *draft, void *member);       /* stinti_spread */
void complete_spread(stinti_spread *spread, int64_t total);       /* fills in what the file may leave out */
uint32_t name_component(profile_draft *draft, const char *label); /* gives an index into `names` */
/* Passes on what an arena gave, and stops the reading if that is NULL. */
void *check_memory(profile_draft *draft, void *memory);

/* regions.c */
void read_draft_regions(profile_draft *draft, void *unused);

/* link.c: moves the regions into the profile, parents first, and resolves every reference. */
void link_draft(profile_draft *draft);

#endif
