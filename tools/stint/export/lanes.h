/* Arranges stretches of time on the tracks of a trace, where they must either nest or lie apart. */
#ifndef STINT_EXPORT_LANES_H
#define STINT_EXPORT_LANES_H

#include <stint/base/arena.h>

typedef struct {
    int64_t start, end;
    uint32_t item; /* what it stands for */
    uint32_t lane;
} slice;

/* Viewers add a start and a duration in floating point, and then misorder ends that should be equal. So no
 * two slices of a lane are left to end together or to touch, and none is left empty: they move by 1 ns. */

/* Sorts the slices by start, and moves those that nest to the front. Gives their number; the rest overlap. */
size_t nest_slices(stinti_arena *arena, slice *slices, size_t count);

/* Sorts the slices by start, and gives each a lane from 0 in which none overlap. Gives the number of lanes,
 * which is the least possible. */
uint32_t pack_slices(stinti_arena *arena, slice *slices, size_t count);

#endif
