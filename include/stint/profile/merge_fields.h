/* Copies and merges structs by their tables, and so the sections. */
#ifndef STINTI_PROFILE_MERGE_FIELDS_H
#define STINTI_PROFILE_MERGE_FIELDS_H

#include "merge_tree.h"

/* Our index for one of their regions. */
STINTI_INLINE uint32_t stinti_merged_region(const stinti_merger *merger, uint32_t region) {
    return region < merger->from->regions.count ? merger->regions[region] : STINTI_NO_REGION;
}

STINTI_NEVER_INLINE int64_t stinti_merged_number(const stinti_merger *merger, const void *theirs,
                                                 const stinti_field *field) {
    int64_t number = stinti_get_number(theirs, field);
    if (field->type == STINTI_FIELD_REGION) return stinti_merged_region(merger, (uint32_t)number);
    if (field->type == STINTI_FIELD_COMPONENT && number < STINTI_MAX_COMPONENTS)
        return merger->components[number];
    return field->type == STINTI_FIELD_RANK && number == STINT_UNAVAILABLE ? merger->rank : number;
}

STINTI_NEVER_INLINE void stinti_copy_fields(const stinti_merger *merger, void *ours, const void *theirs,
                                            const stinti_field *field);

STINTI_NEVER_INLINE void stinti_copy_items(const stinti_merger *merger, void *ours, const void *theirs,
                                           const stinti_field *field) {
    const stinti_any_list *list = STINTI_CONST_MEMBER(stinti_any_list, theirs, field);
    for (size_t i = 0; i < list->count; i++) {
        void *item = stinti_append_blank(&merger->into->arena, ours, field);
        if (!item) return;
        stinti_copy_fields(merger, item, list->items + i * field->size, STINTI_TABLE_OF(field));
    }
}

/* Makes our blank struct a copy of theirs, with its own texts and lists, and our indices. */
STINTI_NEVER_INLINE void stinti_copy_fields(const stinti_merger *merger, void *ours, const void *theirs,
                                            const stinti_field *field) {
    for (; *field->key; field++) {
        if (field->rules & STINTI_DERIVED) continue;
        if (field->type < STINTI_FIELD_TEXT) {
            stinti_set_number(ours, field, stinti_merged_number(merger, theirs, field));
        } else if (field->type == STINTI_FIELD_TEXT) {
            const char *text = *STINTI_CONST_MEMBER(const char *, theirs, field);
            const char *copy = stinti_profile_text(merger->into, text);
            *STINTI_MEMBER(const char *, ours, field) = text && !copy ? "" : copy;
        } else if (field->type == STINTI_FIELD_OBJECT) {
            stinti_copy_fields(merger, STINTI_MEMBER(char, ours, field),
                               STINTI_CONST_MEMBER(char, theirs, field), STINTI_TABLE_OF(field));
        } else if (field->type > STINTI_FIELD_OBJECT) {
            stinti_copy_items(merger, ours, theirs, field);
        }
    }
}

/* Follows each field's rule for merging. */
STINTI_NEVER_INLINE void stinti_merge_fields(const stinti_merger *merger, void *ours, const void *theirs,
                                             const stinti_field *field) {
    for (; *field->key; field++) {
        int rule = field->rules & STINTI_MERGE_RULES;
        if (field->type == STINTI_FIELD_OBJECT) {
            stinti_merge_fields(merger, STINTI_MEMBER(char, ours, field),
                                STINTI_CONST_MEMBER(char, theirs, field), STINTI_TABLE_OF(field));
        } else if (field->type > STINTI_FIELD_OBJECT && rule == STINTI_MERGE_ADD) {
            stinti_copy_items(merger, ours, theirs, field);
        } else if (field->type == STINTI_FIELD_TEXT && rule) {
            const char **kept = STINTI_MEMBER(const char *, ours, field);
            const char *text = *STINTI_CONST_MEMBER(const char *, theirs, field);
            if (rule != STINTI_MERGE_SAME)
                stinti_merge_text(merger->into, kept, text);
            else if (*kept && (!text || strcmp(*kept, text) != 0))
                *kept = NULL;
        } else if (field->type < STINTI_FIELD_TEXT && rule) {
            int64_t a = stinti_get_number(ours, field), b = stinti_merged_number(merger, theirs, field);
            stinti_set_number(ours, field,
                              rule == STINTI_MERGE_ADD       ? stinti_add_figures(a, b)
                              : rule == STINTI_MERGE_HIGHEST ? stinti_max(a, b)
                              : rule == STINTI_MERGE_LOWEST  ? stinti_min(a, b)
                              : a == b                       ? a
                                                             : stinti_blank_number(field));
        }
    }
}

/* Adds one section of `merger->from` to `merger->into`. */
STINTI_NEVER_INLINE void stinti_merge_section(const stinti_merger *merger, const stinti_section *theirs) {
    const stinti_section *ours = stinti_section_named(merger->into, theirs->type->key);
    if (ours && !(ours->type->traits & STINTI_SECTION_FOREIGN) && ours->type->size == theirs->type->size) {
        stinti_merge_fields(merger, ours->data, theirs->data, ours->type->fields);
        if (ours->type->merge) ours->type->merge(merger, ours->data, theirs->data);
        return;
    }
    void *copy = stinti_append_section(merger->into, theirs->type);
    if (copy) stinti_copy_fields(merger, copy, theirs->data, theirs->type->fields);
}

STINTI_LOCAL void stinti_fill_in_rank(void *record, const stinti_field *field, void *rank) {
    if (field->type == STINTI_FIELD_RANK && stinti_get_number(record, field) == STINT_UNAVAILABLE)
        stinti_set_number(record, field, *(const int64_t *)rank);
}

#endif
