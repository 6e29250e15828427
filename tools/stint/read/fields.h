/* Reads JSON into structs, by their tables. */
#ifndef STINT_READ_FIELDS_H
#define STINT_READ_FIELDS_H

#include "draft.h"

/* A struct that takes some of an object's keys. */
typedef struct {
    void *record;
    const stinti_field *fields;
} field_target;

/* A field that `function` reads. */
#define READ_BY(key, record, member, rules, function) \
    STINTI_KEYED(key, record, member, CUSTOM, rules, &function##_field)
#define FIELD_READER(function) static const stinti_custom_field function##_field = {.read = (function)}

/* Reads an object into the targets, which end with an empty one and have at most 64 fields in all. `what`
 * names it in messages. `read_other` may be NULL; it reads or skips the value of any other key. Gives the
 * place where the object begins. */
json_place read_object(profile_draft *draft, const char *what, const field_target *targets,
                       void (*read_other)(profile_draft *draft));
json_place read_fields(profile_draft *draft, const char *what, void *record, const stinti_field *fields);

/* Reads the value that comes next. null says the same as leaving the key out. */
void read_field(profile_draft *draft, void *record, const stinti_field *field);

/* Adds a key of the file itself to the draft's `keys`, unless its value is null. */
void note_key(profile_draft *draft, const char *key);

/* Gives an index into the draft's `names`. */
uint32_t name_component(profile_draft *draft, const char *label);

/* Fills in what a file may leave out. */
void complete_spread(stinti_spread *spread, int64_t total);

#endif
