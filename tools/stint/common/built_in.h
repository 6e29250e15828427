/* What the library's own components are. */
#ifndef STINT_COMMON_BUILT_IN_H
#define STINT_COMMON_BUILT_IN_H

#include <stint/components/table.h>
#include <stint/profile/profile.h>

#define BUILT_IN_COLUMN(name, its_kind, its_scope, its_unit, ...)         \
    {.label = #name,                                                      \
     .kind = (its_kind),                                                  \
     .scope = (its_scope),                                                \
     .unit = (its_unit) == STINTI_TICKS ? STINT_NANOSECONDS : (its_unit), \
     .available = true,                                                   \
     .total = STINT_UNAVAILABLE},

/* False if the library has no component of that label. */
static inline bool describe_built_in(const char *label, stinti_column *column) {
    static const stinti_column columns[] = { STINTI_EACH_BUILT_IN(BUILT_IN_COLUMN) };
    for (size_t i = 0; i < STINTI_COUNT_OF(columns); i++) {
        if (strcmp(columns[i].label, label) != 0) continue;
        *column = columns[i];
        return true;
    }
    return false;
}

#endif
