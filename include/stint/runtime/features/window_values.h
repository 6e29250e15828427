/* The values that windows follow. As there, a window is the difference of the totals at two borders. */
#ifndef STINTI_RUNTIME_FEATURES_WINDOW_VALUES_H
#define STINTI_RUNTIME_FEATURES_WINDOW_VALUES_H

#include "../report/snapshot.h"

typedef struct {
    struct {
        stint_place path; /* NULL outside every region */
        const char *name;
    } items[STINTI_WINDOW_VALUES];
    size_t count;
    bool is_incomplete;
} stinti_followed_values;

STINTI_LOCAL uint32_t stinti_row_of_values(stinti_rows *rows, stint_place path) {
    return path ? stinti_known_row(rows, path)
                : stinti_find_region(rows->profile, STINTI_NO_REGION, STINTI_NO_REGION_LABEL);
}

/* Follows those that are new, oldest region first, while there is room. */
STINTI_LOCAL void stinti_follow_new_values(stinti_followed_values *followed,
                                           const stinti_collection *collection) {
    const stinti_profile *profile = collection->rows->profile;
    for (uint32_t i = 0; profile->value_names.list.count && i <= collection->path_count; i++) {
        stint_place path = i ? collection->paths[i - 1] : NULL;
        uint32_t row = stinti_row_of_values(collection->rows, path);
        for (const stinti_value *value = row == STINTI_NO_REGION ? NULL : profile->regions.items[row].values;
             value; value = value->next) {
            const char *name = profile->value_names.list.items[value->name];
            size_t at = 0;
            while (at < followed->count &&
                   (stinti_row_of_values(collection->rows, followed->items[at].path) != row ||
                    strcmp(followed->items[at].name, name) != 0))
                at++;
            if (at < followed->count) continue;
            if (at == STINTI_WINDOW_VALUES ||
                !(name = stinti_copy_text(&stinti_lasting, name, strlen(name)))) {
                followed->is_incomplete = true;
                return;
            }
            followed->items[at].path = path;
            followed->items[followed->count++].name = name;
        }
    }
}

/* What the profile has of one of them. */
STINTI_LOCAL stinti_noted stinti_followed_total(const stinti_followed_values *followed, stinti_rows *rows,
                                                size_t index) {
    const stinti_noted nothing = STINTI_ZERO;
    const uint32_t row = stinti_row_of_values(rows, followed->items[index].path);
    if (row == STINTI_NO_REGION) return nothing;
    const stinti_value *value =
        stinti_find_value(&rows->profile->regions.items[row],
                          stinti_find_value_name(rows->profile, followed->items[index].name));
    return value ? value->noted : nothing;
}

/* Keeps the totals at a border, which may have the memory of one that was dropped. Gives false without
 * memory. */
STINTI_LOCAL bool stinti_keep_value_totals(const stinti_followed_values *followed, stinti_rows *rows,
                                           stinti_noted **totals) {
    if (followed->count && !*totals &&
        !(*totals = STINTI_NEW(&stinti_lasting, stinti_noted, STINTI_WINDOW_VALUES)))
        return false;
    if (*totals) memset(*totals, 0, STINTI_WINDOW_VALUES * sizeof **totals);
    for (size_t i = 0; i < followed->count; i++) (*totals)[i] = stinti_followed_total(followed, rows, i);
    return true;
}

/* The totals at a border are NULL if nothing was followed yet. The last window ends with the profile's. */
STINTI_LOCAL void stinti_describe_window_values(const stinti_followed_values *followed, stinti_rows *rows,
                                                stinti_window *window, const stinti_noted *from,
                                                const stinti_noted *to, bool is_last) {
    const stinti_noted nothing = STINTI_ZERO;
    for (size_t i = 0; (to || is_last) && i < followed->count; i++) {
        const stinti_noted *before = from ? &from[i] : &nothing,
                           now = is_last ? stinti_followed_total(followed, rows, i) : to[i];
        const stinti_window_value value = {
            followed->items[i].name, stinti_row_of_values(rows, followed->items[i].path),
            now.count - before->count, stinti_pack_real(stinti_sum_since(before, &now)),
            stinti_pack_real(now.last)};
        if (now.count <= before->count || value.region == STINTI_NO_REGION) continue;
        stinti_window_value *slot = STINTI_APPEND(&rows->profile->arena, window->values);
        if (slot) *slot = value;
    }
}

#endif
