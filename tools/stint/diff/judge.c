/* Sums up each region's runs, and decides which changes are regressions. */
#include "comparison.h"

#include <stdlib.h>

/* Among this many runs, one that lies OUTLIER_DISTANCE times the others' range from them is not spread. */
enum { RUNS_TO_TELL_AN_OUTLIER = 5, OUTLIER_DISTANCE = 3 };

static int by_region_and_value(const void *left, const void *right) {
    const observation *a = left, *b = right;
    if (a->region != b->region) return a->region < b->region ? -1 : 1;
    if (a->value != b->value) return a->value < b->value ? -1 : 1;
    return (a->calls > b->calls) - (a->calls < b->calls);
}

static int64_t distance(int64_t low, int64_t high) { return stinti_saturating_add(high, -low); }

/* `first` to `last` are one region's observations, lowest first. */
static summary summarise(const observation *first, const observation *last) {
    summary result = {.visited = true};
    while (first <= last && first->value == STINT_UNAVAILABLE) first++;
    for (const observation *seen = first; seen <= last; seen++, result.runs++) {
        result.flags |= seen->flags;
        result.unseen = stinti_max(result.unseen, seen->unseen);
    }
    if (!result.runs) return result;

    const observation *below = &first[(result.runs - 1) / 2], *above = &first[result.runs / 2];
    result.median = below->value + distance(below->value, above->value) / 2;
    result.calls = below->calls;
    /* One cold start must not widen the spread until it hides every regression. */
    if (result.runs >= RUNS_TO_TELL_AN_OUTLIER) {
        if (distance(last[-1].value, last->value) / OUTLIER_DISTANCE > distance(first->value, last[-1].value))
            last--;
        else if (distance(first->value, first[1].value) / OUTLIER_DISTANCE >
                 distance(first[1].value, last->value))
            first++;
    }
    result.low = first->value;
    result.high = last->value;
    return result;
}

static void summarise_side(comparison *diff, int which) {
    observation *seen = diff->sides[which].observations.items;
    size_t count = diff->sides[which].observations.count;
    qsort(seen, count, sizeof *seen, by_region_and_value);
    for (size_t first = 0, last = 0; last < count; last++) {
        if (last + 1 < count && seen[last + 1].region == seen[first].region) continue;
        diff->changes[seen[first].region].sides[which] = summarise(&seen[first], &seen[last]);
        first = last + 1;
    }
}

static bool is_within_spread(const change *row) {
    const summary *before = &row->sides[OLD], *after = &row->sides[NEW];
    bool overlap = after->low <= before->high && before->low <= after->high;
    return overlap || llabs(row->delta) <= distance(before->low, before->high);
}

static verdict judge(const comparison *diff, const change *row) {
    const summary *before = &row->sides[OLD], *after = &row->sides[NEW];
    if (!before->runs && !after->runs) return NOT_COMPARED;
    if (!before->visited) return ADDED;
    if (!after->visited) return REMOVED;
    if (!before->runs || !after->runs) return HALF_MEASURED;
    if (!row->delta) return UNCHANGED;
    if (is_within_spread(row)) return WITHIN_SPREAD;
    if (llabs(row->delta) < diff->min_delta) return BELOW_MIN_DELTA;
    if (llabs(row->delta) <= (row->delta > 0 ? before : after)->unseen) return WITHIN_POLL;
    /* Multiplied out, so that any growth from zero is above every percentage. */
    bool above = (double)row->delta * 100 > diff->fail_above * (double)llabs(before->median);
    return diff->gated && above ? REGRESSION : CHANGED;
}

/* An added region's cost shows in a compared region around it. If it has none, it would slip past a gate. */
static bool adds_outermost_region(comparison *diff) {
    bool *enclosed = STINTI_NEW(&diff->tree.arena, bool, diff->tree.regions.count);
    for (size_t i = WHOLE_RUN + 1; enclosed && i < diff->tree.regions.count; i++) {
        const change *row = &diff->changes[i];
        enclosed[i] =
            enclosed[diff->tree.regions.items[i].parent] || (row->sides[OLD].runs && row->sides[NEW].runs);
        if (row->verdict == ADDED && !enclosed[i]) return true;
    }
    return false;
}

static int by_size_of_change(const void *left, const void *right) {
    const change *a = left, *b = right;
    if (llabs(a->delta) != llabs(b->delta)) return llabs(a->delta) > llabs(b->delta) ? -1 : 1;
    return (a->region > b->region) - (a->region < b->region);
}

bool judge_changes(comparison *diff) {
    size_t count = diff->tree.regions.count;
    diff->changes = STINTI_NEW(&diff->tree.arena, change, count);
    if (!diff->changes) return false;
    summarise_side(diff, OLD);
    summarise_side(diff, NEW);
    for (uint32_t i = 0; i < count; i++) {
        change *row = &diff->changes[i];
        row->region = i;
        row->delta = distance(row->sides[OLD].median, row->sides[NEW].median);
        row->verdict = judge(diff, row);
        if (i != WHOLE_RUN) diff->tally[row->verdict]++;
    }

    change *whole = &diff->changes[WHOLE_RUN];
    bool alone = count == 1;
    if (!alone && !(count_compared(diff) && adds_outermost_region(diff))) whole->verdict = NOT_COMPARED;
    diff->tally[whole->verdict]++;
    qsort(diff->changes, count, sizeof *diff->changes, by_size_of_change);
    return !diff->tree.arena.exhausted;
}
