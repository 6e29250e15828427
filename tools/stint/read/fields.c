/* Reads JSON objects into structs, by table. */
#include "draft.h"

/* Keys mostly come in the table's order, so the search begins after the last one. */
static size_t find_field(const json_reader *json, const key_rule *fields, size_t count, size_t from) {
    for (size_t tried = 0, at = from; tried < count; tried++, at++) {
        if (at == count) at = 0;
        if (json_key_is(json, fields[at].key)) return at;
    }
    return count;
}

json_place read_fields(profile_draft *draft, const char *what, const key_rule *fields, size_t count,
                       void *into) {
    json_reader *json = draft->json;
    uint64_t seen = 0;
    size_t next = 0;
    json_open_object(json);
    json_place place = json->place;
    while (json_next_key(json)) {
        size_t at = find_field(json, fields, count, next);
        if (at == count) {
            bool offered = json->depth == 1 && draft->read_other;
            if (!offered || !draft->read_other(json, draft->profile)) json_skip(json);
            continue;
        }
        if (seen >> at & 1) json_fail(json, "%s has the key \"%s\" twice", what, fields[at].key);
        seen |= UINT64_C(1) << at;
        next = at + 1;
        /* null says the same as leaving the key out. */
        if (fields[at].required || !json_null(json)) fields[at].read(draft, (char *)into + fields[at].offset);
    }
    for (size_t i = 0; i < count; i++)
        if (fields[i].required && !(seen >> i & 1))
            json_fail_at(json, place, "%s lacks the key \"%s\"", what, fields[i].key);
    return place;
}

void *check_memory(profile_draft *draft, void *memory) {
    if (!memory) json_fail(draft->json, "out of memory");
    return memory;
}

void read_figure_field(profile_draft *draft, void *member) {
    int64_t *figure = member;
    *figure = json_integer(draft->json);
    if (*figure == STINT_UNAVAILABLE) json_fail(draft->json, "\"%s\" cannot be null", json_key(draft->json));
}

void read_tally_field(profile_draft *draft, void *member) { *(uint64_t *)member = json_count(draft->json); }

void read_flag_field(profile_draft *draft, void *member) { *(bool *)member = json_boolean(draft->json); }

void read_text_field(profile_draft *draft, void *member) {
    *(const char **)member = stinti_profile_text(draft->profile, json_string(draft->json));
}

void read_texts_field(profile_draft *draft, void *member) {
    for (json_open_array(draft->json); json_next_item(draft->json);)
        stinti_profile_add_text(draft->profile, member, json_string(draft->json));
}

void read_id_field(profile_draft *draft, void *member) {
    uint64_t id = json_count(draft->json);
    if (id >= STINTI_NO_REGION) json_fail(draft->json, "\"%s\" is too large", json_key(draft->json));
    *(uint32_t *)member = (uint32_t)id;
}

void read_spread_field(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        REQUIRED(stinti_spread, members, "members", read_tally_field),
        OPTIONAL(stinti_spread, total, "total", read_figure_field),
        OPTIONAL(stinti_spread, lowest, "lowest", read_figure_field),
        OPTIONAL(stinti_spread, highest, "highest", read_figure_field),
        OPTIONAL(stinti_spread, slowest, "slowest", read_figure_field),
    };
    stinti_spread *spread = member;
    spread->total = spread->lowest = spread->highest = STINT_UNAVAILABLE;
    json_place place = READ_FIELDS(draft, "a spread", fields, spread);
    if (!spread->members) json_fail_at(draft->json, place, "a spread has no members");
}

void complete_spread(stinti_spread *spread, int64_t total) {
    if (spread->total == STINT_UNAVAILABLE) spread->total = total;
    if (spread->lowest == STINT_UNAVAILABLE) spread->lowest = spread->total;
    if (spread->highest == STINT_UNAVAILABLE) spread->highest = spread->total;
}

uint32_t name_component(profile_draft *draft, const char *label) {
    for (uint32_t i = 0; i < draft->names.count; i++)
        if (!strcmp(draft->names.items[i].label, label)) return i;
    if (draft->names.count == STINTI_MAX_COMPONENTS) {
        json_fail(draft->json, "more components than the limit of %d", STINTI_MAX_COMPONENTS);
        return 0;
    }
    const char *copy = check_memory(draft, stinti_copy_text(&draft->scratch, label, strlen(label)));
    draft_name *name = copy ? check_memory(draft, STINTI_APPEND(&draft->scratch, draft->names)) : NULL;
    if (!name) return 0;
    *name = (draft_name){copy, draft->json->place, STINTI_NO_COMPONENT};
    return (uint32_t)(draft->names.count - 1);
}
