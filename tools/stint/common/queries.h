/* What several subcommands ask of a profile. */
#ifndef STINT_COMMON_QUERIES_H
#define STINT_COMMON_QUERIES_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* As stinti_find_component, but a label in another letter case will do. */
uint32_t find_typed_component(const stinti_profile *profile, const char *label);

/* The index of the value with this name, or else STINTI_NO_INDEX. A component of that name comes first,
 * unless "values." stands before the name. */
uint32_t find_typed_value(const stinti_profile *profile, const char *name);

/* Whether some region has a metric of it. */
bool is_measured(const stinti_profile *profile, uint32_t component);

/* Their labels and the names of the values, between commas. */
void put_measured_components(stinti_buffer *out, const stinti_profile *profile);

/* How long the program had run; of a job, its longest rank. 0 if that is not known. */
int64_t time_of(const stinti_profile *profile);

/* Words such as "was still running", which may be in `room`; NULL if the run is not known to have fallen
 * short of its work. */
const char *describe_shortfall(const stinti_run *run, char *room, size_t size);

#endif
