/* Arranges stretches of time on the tracks of a trace. */
#include "lanes.h"

#include <stint/base/quantity.h>

#include <stdlib.h>

enum { NESTS, OVERLAPS };

/* Whatever could hold another comes before it. */
static int by_start(const void *left, const void *right) {
    const slice *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (a->end != b->end) return a->end > b->end ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

static int by_lane(const void *left, const void *right) {
    const slice *a = left, *b = right;
    return a->lane != b->lane ? (a->lane < b->lane ? -1 : 1) : by_start(a, b);
}

static int by_end(const void *left, const void *right) {
    const slice *a = *(slice *const *)left, *b = *(slice *const *)right;
    return a->end != b->end ? (a->end < b->end ? -1 : 1) : (a > b) - (a < b);
}

size_t nest_slices(stinti_arena *arena, slice *slices, size_t count) {
    struct open_slice {
        int64_t end, drawn_end;
    } *open = STINTI_NEW(arena, struct open_slice, count);
    if (!open) return 0;
    qsort(slices, count, sizeof *slices, by_start);
    size_t depth = 0, nested = 0;
    int64_t earliest = INT64_MIN;
    for (slice *next = slices; next < slices + count; next++) {
        while (depth && open[depth - 1].end <= next->start)
            earliest = stinti_max(earliest, stinti_saturating_add(open[--depth].drawn_end, 1));
        int64_t start = stinti_max(next->start, earliest);
        int64_t end = stinti_max(next->end, stinti_saturating_add(start, 1));
        if (depth) end = stinti_min(end, open[depth - 1].drawn_end - 1);
        next->lane = end <= start || (depth && next->end > open[depth - 1].end) ? OVERLAPS : NESTS;
        if (next->lane == OVERLAPS) continue;
        open[depth++] = (struct open_slice){next->end, end};
        next->start = earliest = start;
        next->end = end;
        nested++;
    }
    if (nested < count) qsort(slices, count, sizeof *slices, by_lane);
    return nested;
}

uint32_t pack_slices(stinti_arena *arena, slice *slices, size_t count) {
    slice **ending = STINTI_NEW(arena, slice *, count);
    uint32_t *vacant = STINTI_NEW(arena, uint32_t, count);
    if (!ending || !vacant) return 0;
    qsort(slices, count, sizeof *slices, by_start);
    for (size_t i = 0; i < count; i++) {
        slices[i].end = stinti_max(slices[i].end, stinti_saturating_add(slices[i].start, 1));
        ending[i] = &slices[i];
    }
    qsort(ending, count, sizeof(slice *), by_end);
    uint32_t lanes = 0, vacancies = 0;
    for (size_t i = 0, ended = 0; i < count; i++) {
        while (ending[ended]->end < slices[i].start) vacant[vacancies++] = ending[ended++]->lane;
        slices[i].lane = vacancies ? vacant[--vacancies] : lanes++;
    }
    return lanes;
}
