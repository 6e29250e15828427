/* One sweep over the sorted starts and ends of all spans. */
#include "overlaps.h"

#include <stdlib.h>

typedef struct {
    uint32_t group;
    int change; /* 1 at a span's start, -1 at its end */
    int64_t time, weight;
} edge;

static int compare_edges(const void *first, const void *second) {
    const edge *a = first, *b = second;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : a->change - b->change;
}

overlap *measure_overlaps(stinti_arena *arena, const weighted_span *spans, size_t count, size_t groups) {
    overlap *overlaps = STINTI_NEW(arena, overlap, groups + 1);
    edge *edges = STINTI_NEW(arena, edge, 2 * count + 1);
    if (!overlaps || !edges) return NULL;
    for (size_t i = 0; i < count; i++) {
        const weighted_span *one = &spans[i];
        int64_t weight = stinti_max(one->weight, 0);
        edges[2 * i] = (edge){one->group, 1, one->start, weight};
        edges[2 * i + 1] =
            (edge){one->group, -1, stinti_max(one->end, stinti_saturating_add(one->start, 1)), weight};
    }
    qsort(edges, 2 * count, sizeof *edges, compare_edges);
    int64_t open = 0, weight = 0;
    for (const edge *at = edges; at < edges + 2 * count; at++) {
        overlap *group = &overlaps[at->group];
        if (open > 0) group->covered = stinti_saturating_add(group->covered, at->time - at[-1].time);
        open += at->change;
        weight = open ? stinti_saturating_add(weight, at->change * at->weight) : 0;
        group->heaviest = stinti_max(group->heaviest, weight);
    }
    stinti_discard(arena, edges);
    return overlaps;
}
