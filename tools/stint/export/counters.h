/* Values as counters, for the formats that hold only whole numbers and add them up. */
#ifndef STINT_EXPORT_COUNTERS_H
#define STINT_EXPORT_COUNTERS_H

#include <stint/profile/profile.h>

/* Makes `into` a copy of the profile with one more counter for each value, or with `is_alone` for the
 * `chosen` one only. That may be NULL; if not, `*component` becomes its counter. Gives false after saying
 * why. Release the copy either way. */
bool count_values(const stinti_profile *profile, const char *chosen, bool is_alone, stinti_profile *into,
                  uint32_t *component);

#endif
