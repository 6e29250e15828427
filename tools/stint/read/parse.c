/* The keys of a profile file, apart from its regions. docs/profile-format.md describes them. */
#include "parse.h"

#include "fields.h"
#include "link.h"
#include "regions.h"

#include <stint/format/json.h>

#include <inttypes.h>

static void read_components(void *context, void *unused) {
    profile_draft *draft = context;
    json_reader *json = draft->json;
    (void)unused;
    for (json_open_array(json); json_next_item(json);) {
        stinti_column column = {.available = true, .total = STINT_UNAVAILABLE};
        json_place place = read_fields(draft, "a component", &column, stinti_column_fields);
        if (json->failed) return;
        if (stinti_find_component(draft->profile, column.label) != STINTI_NO_COMPONENT)
            json_fail_at(json, place, "two components have the label \"%.50s\"", column.label);
        if (draft->profile->components.count == STINTI_MAX_COMPONENTS)
            json_fail_at(json, place, "more components than the limit of %d", STINTI_MAX_COMPONENTS);
        stinti_add_component(draft->profile, &column);
    }
}

static void read_regions(void *draft, void *unused) {
    (void)unused;
    read_draft_regions(draft);
}

static void read_section_part(profile_draft *draft, const stinti_section_type *type) {
    void *data = check_memory(draft, stinti_append_section(draft->profile, type));
    if (data) read_fields(draft, type->key, data, type->fields);
}

/* Gives whether the current key is the section's. */
static bool read_section(profile_draft *draft, const stinti_section_type *type) {
    json_reader *json = draft->json;
    bool flat = type->traits & STINTI_SECTION_FLAT;
    const stinti_field *field = type->fields;
    while (flat && *field->key && !json_key_is(json, field->key)) field++;
    if (flat ? !*field->key : !json_key_is(json, type->key)) return false;
    if (json_null(json)) return true;
    note_key(draft, flat ? field->key : type->key);
    if (flat) {
        void *data = check_memory(draft, stinti_add_section(draft->profile, type));
        if (data) read_field(draft, data, field);
    } else if (json_peek(json) == '[') {
        for (json_open_array(json); json_next_item(json);) read_section_part(draft, type);
    } else {
        read_section_part(draft, type);
    }
    return true;
}

static void read_other(profile_draft *draft) {
    for (const stinti_section_type *const *type = draft->section_types; type && *type; type++)
        if (read_section(draft, *type)) return;
    json_skip(draft->json);
}

static void read_format(void *context, void *unused) {
    profile_draft *draft = context;
    (void)unused;
    bool is_text = json_peek(draft->json) == '"';
    if (!is_text) json_skip(draft->json); /* which names a file that ends here as truncated */
    draft->is_stint = is_text && !strcmp(json_string(draft->json), "stint");
    if (!draft->is_stint) json_fail(draft->json, "not a stint profile: its \"format\" is not \"stint\"");
}

static void check_version(json_reader *json, json_place place, uint64_t version) {
    if (version == STINTI_FORMAT_VERSION) return;
    json_fail_at(json, place, "the profile has version %" PRIu64 ", and this stint reads version %d%s",
                 version, STINTI_FORMAT_VERSION,
                 version > STINTI_FORMAT_VERSION ? ": use a newer stint" : "");
}

static void read_version(void *context, void *unused) {
    profile_draft *draft = context;
    (void)unused;
    uint64_t version = json_count(draft->json);
    draft->has_version = !draft->json->failed;
    check_version(draft->json, draft->json->place, version);
}

/* With its keys in another order, a foreign or newer file fails on some detail before it says what it is.
 * A second pass that skips the details finds the real cause. */
static void blame_identity(json_reader *first) {
    json_reader json;
    if (!json_from_start(&json, first)) return;
    profile_draft draft = {.json = &json};
    uint64_t version = STINTI_FORMAT_VERSION;
    json_place place = json.place, version_place = place;
    for (json_open_object(&json); !(draft.is_stint && draft.has_version) && json_next_key(&json);) {
        int next = json_peek(&json);
        if (json_key_is(&json, "version") && next >= '0' && next <= '9') {
            version_place = json.place;
            version = json_count(&json);
            draft.has_version = true;
        } else if (json_key_is(&json, "format") && next == '"') {
            draft.is_stint = !strcmp(json_string(&json), "stint");
        } else {
            json_skip(&json);
        }
    }
    if (!json.failed && (!draft.is_stint || version != STINTI_FORMAT_VERSION)) {
        first->failed = false;
        if (!draft.is_stint)
            json_fail_at(first, place, "not a stint profile: it lacks \"format\": \"stint\"");
        check_version(first, version_place, version);
    }
    json_release(&json);
}

static void check_opening(json_reader *json) {
    int byte = json_peek(json);
    if (byte == EOF) json_fail(json, "the file is empty");
    if (byte == 0xff || byte == 0xfe) json_fail(json, "the file seems to be UTF-16: save it as UTF-8");
    if (byte != '{')
        json_fail(json, "not a stint profile, which is a JSON object: STINT_OUTPUT=NAME.json writes one");
}

FIELD_READER(read_format);
FIELD_READER(read_version);
FIELD_READER(read_components);
FIELD_READER(read_regions);

bool parse_profile(json_reader *json, stinti_profile *into, const stinti_section_type *const *section_types) {
    static const stinti_field fields[] = {
        READ_BY("format", stinti_profile, run, STINTI_REQUIRED, read_format),
        READ_BY("version", stinti_profile, run, STINTI_REQUIRED, read_version),
        READ_BY("components", stinti_profile, components, 0, read_components),
        READ_BY("regions", stinti_profile, regions, 0, read_regions), STINTI_LAST_FIELD};
    const field_target targets[] = {{into, fields}, {into, stinti_profile_fields}, {0}};
    profile_draft draft = {.json = json, .profile = into, .section_types = section_types};
    draft.scratch = stinti_arena_on(into->arena.pages);
    into->run.processes = 1;
    check_opening(json);
    if (json->failed) return false;
    read_object(&draft, "the profile", targets, read_other);
    if (json->failed && !(draft.is_stint && draft.has_version)) blame_identity(json);
    if (into->arena.exhausted) json_fail(json, "out of memory");
    if (json_finish(json)) link_draft(&draft);
    stinti_arena_release(&draft.scratch);
    return !json->failed;
}
