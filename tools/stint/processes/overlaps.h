/* How much is there at one time, among things that come and go. */
#ifndef STINT_PROCESSES_OVERLAPS_H
#define STINT_PROCESSES_OVERLAPS_H

#include <stint/profile/profile.h>

/* Something that is there from `start` until `end`. */
typedef struct {
    uint32_t group;
    int64_t start, end, weight;
} weighted_span;

typedef struct {
    int64_t heaviest; /* the most that its spans weigh at one time */
    int64_t covered;  /* the time during which it has any */
} overlap;

/* Gives one overlap for each group below `groups`, in `arena`; NULL when memory has run out. */
overlap *measure_overlaps(stinti_arena *arena, const weighted_span *spans, size_t count, size_t groups);

#endif
