/* What the formats that stack regions on their parents share: each region's part of a component. */
#ifndef STINT_EXPORT_STACKS_H
#define STINT_EXPORT_STACKS_H

#include <stint/profile/profile.h>

/* A viewer adds up `own` over a region and its descendants, and shows `total`. */
typedef struct {
    int64_t own, total;
} region_weight;

/* Whether a gauge that fell may weigh less than nothing. */
typedef enum { WEIGH_GROWTH, WEIGH_CHANGE } weighing;

/* One weight for each region; NULL when memory has run out. */
region_weight *weigh_regions(stinti_arena *arena, const stinti_profile *profile, uint32_t component,
                             weighing how);

/* Whether some region has a sum of it. */
bool has_laps(const stinti_profile *profile, uint32_t component);

/* wall_clock, or else the first component that has laps; STINTI_NO_COMPONENT if none has. */
uint32_t default_component(const stinti_profile *profile);

/* Whether it has laps. If not, it prints why. */
bool require_laps(const stinti_profile *profile, uint32_t component);

/* "estimate", "bound" or "partial" for a sum that is not exact, or NULL. Sampled stacks get none: that is
 * what readers of these formats expect them to be. */
const char *caveat_of(const stinti_profile *profile, const stinti_region *region, uint32_t component);

/* The label as a terminal would show it, and never empty; NULL when memory has run out. */
char *frame_name(stinti_arena *arena, const char *label);

/* The same, for folded stacks. */
const char *folded_name(stinti_arena *arena, const char *label);

/* Releases an export's working memory. Gives false, after saying so, if it had run out. */
bool release_scratch(stinti_arena *arena);

#endif
