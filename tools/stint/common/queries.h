/* What several subcommands ask of a profile. */
#ifndef STINT_COMMON_QUERIES_H
#define STINT_COMMON_QUERIES_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* As stinti_find_component, but a label in another letter case will do. */
uint32_t find_typed_component(const stinti_profile *profile, const char *label);

/* Whether some region has a metric of it. */
bool is_measured(const stinti_profile *profile, uint32_t component);

/* Their labels, between commas. */
void put_measured_components(stinti_buffer *out, const stinti_profile *profile);

/* How long the program had run; of a job, its longest rank. 0 if that is not known. */
int64_t time_of(const stinti_profile *profile);

/* Words such as "was still running", which may be in `room`; NULL if the run is not known to have fallen
 * short of its work. */
const char *describe_shortfall(const stinti_run *run, char *room, size_t size);

#endif
