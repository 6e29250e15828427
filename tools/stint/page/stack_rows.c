#include "stack_rows.h"

#include <stint/format/stacks.h>

#include <math.h>

/* An inverted tree can have a row for every frame of every stack. Once it has this many, a row must have one
 * part in so many of the weight, and the lighter ones are gathered. */
enum { WHOLE_INVERSION = 20000, SMALLEST_PART = 500 };

static stinti_key key_of_row(const void *item) {
    const shared_row *row = item;
    return (stinti_key){row->parent, row->kind, row->name};
}

uint32_t find_row(row_set *set, shared_row row) {
    return STINTI_FIND(set->arena, set->index, set->rows, key_of_row, &row);
}

uint32_t add_row(row_set *set, shared_row row) {
    const uint32_t found = find_row(set, row);
    if (found != STINTI_NO_INDEX) return found;
    row.name = stinti_copy_text(set->arena, row.name, strlen(row.name));
    shared_row *added = row.name ? STINTI_APPEND(set->arena, set->rows) : NULL;
    if (!added) return STINTI_NO_INDEX;
    *added = row;
    return (uint32_t)set->rows.count - 1;
}

static shared_row row_like(const stinti_profile *tree, uint32_t region, uint32_t parent) {
    return (shared_row){parent, stack_rows_of(tree)[region].is_function ? ROW_FUNCTION : ROW_REGION,
                        tree->regions.items[region].label};
}

static void set_weight(row_weights *weights, stinti_arena *scratch, uint32_t row, row_weight weight) {
    if (row == STINTI_NO_INDEX) return;
    for (row_weight *added; weights->count <= row; *added = (row_weight){0})
        if (!(added = STINTI_APPEND(scratch, *weights))) return;
    weights->items[row] = weight;
}

row_weights add_rows_top_down(row_set *set, const stinti_profile *tree, stinti_arena *scratch) {
    row_weights weights = {0};
    uint32_t *rows = STINTI_NEW(scratch, uint32_t, tree->regions.count);
    for (uint32_t i = 0; rows && i < tree->regions.count; i++) {
        const stinti_region *region = &tree->regions.items[i];
        const uint32_t parent = region->parent == STINTI_NO_REGION ? STINTI_NO_INDEX : rows[region->parent];
        rows[i] = add_row(set, row_like(tree, i, parent));
        set_weight(
            &weights, scratch, rows[i],
            (row_weight){true, region->metrics->sum, region->metrics->self, stack_rows_of(tree)[i].error});
    }
    return weights;
}

/* One row's self, on its way up through that row's callers. */
typedef struct {
    uint32_t origin, at; /* in the tree that is being inverted */
    uint32_t row;        /* the inverted one that it has reached */
    uint32_t group;      /* of the climbers that take the same step */
} climber;

typedef struct {
    int64_t sum;
    double square_error;
} climber_sum;

typedef struct {
    row_set *set;
    const stinti_profile *tree;
    stinti_arena *scratch;
    row_weights weights;
    climber *climbers;
    size_t count, rows_made;
} inversion;

/* Those that would make a row lighter than `least` go to one row for the rest under their parent. */
static void group_climbers(inversion *all, row_set *groups, climber_sum *sums, const climber_sum *earlier,
                           int64_t least) {
    for (climber *one = all->climbers; one < all->climbers + all->count; one++) {
        shared_row row = row_like(all->tree, one->at, one->row);
        if (earlier && earlier[one->group].sum < least)
            row = (shared_row){one->row, ROW_REST,
                               one->at == one->origin ? "(other functions)" : "(other callers)"};
        if ((one->group = add_row(groups, row)) == STINTI_NO_INDEX) return;
        const double error = (double)stack_rows_of(all->tree)[one->origin].self_error;
        stinti_accumulate(&sums[one->group].sum, all->tree->regions.items[one->origin].metrics->self);
        sums[one->group].square_error += error * error;
    }
}

static void climb_one_level(inversion *all, stinti_arena *arena) {
    row_set groups = {.arena = arena};
    climber_sum *sums = STINTI_NEW(arena, climber_sum, 2 * all->count);
    uint32_t *rows = STINTI_NEW(arena, uint32_t, all->count);
    if (!sums || !rows) return;
    group_climbers(all, &groups, sums, NULL, 0);
    if (!arena->exhausted && all->rows_made + groups.rows.count > WHOLE_INVERSION) {
        groups = (row_set){.arena = arena};
        group_climbers(all, &groups, sums + all->count, sums,
                       all->tree->components.items[0].total / SMALLEST_PART);
        sums += all->count;
    }
    if (arena->exhausted) return;
    all->rows_made += groups.rows.count;
    for (size_t i = 0; i < groups.rows.count; i++) {
        rows[i] = add_row(all->set, groups.rows.items[i]);
        set_weight(
            &all->weights, all->scratch, rows[i],
            (row_weight){true, sums[i].sum, STINT_UNAVAILABLE, stinti_round(sqrt(sums[i].square_error))});
        if (groups.rows.items[i].kind == ROW_REST) rows[i] = STINTI_NO_INDEX; /* it shows no callers */
    }
    size_t left = 0;
    for (size_t i = 0; i < all->count; i++) {
        const climber one = all->climbers[i];
        const uint32_t caller = all->tree->regions.items[one.at].parent;
        if (caller != STINTI_NO_REGION && rows[one.group] != STINTI_NO_INDEX)
            all->climbers[left++] = (climber){one.origin, caller, rows[one.group], 0};
    }
    all->count = left;
}

row_weights add_rows_inverted(row_set *set, const stinti_profile *tree, stinti_arena *scratch) {
    inversion all = {set, tree, scratch, .climbers = STINTI_NEW(scratch, climber, tree->regions.count)};
    /* A tree without weight keeps a row, as it does top down. */
    for (uint32_t i = 0; all.climbers && i < tree->regions.count; i++)
        if (tree->regions.items[i].metrics->self > 0 || (!i && !tree->components.items[0].total))
            all.climbers[all.count++] = (climber){i, i, STINTI_NO_INDEX, 0};
    while (all.count && !scratch->exhausted) {
        stinti_arena arena = stinti_arena_on(scratch->pages);
        climb_one_level(&all, &arena);
        scratch->exhausted |= arena.exhausted;
        stinti_arena_release(&arena);
    }
    return all.weights;
}

uint32_t find_row_of_node(row_set *set, const stinti_profile *profile, uint32_t node) {
    const stinti_stacks *stacks = stinti_find_stacks(profile);
    STINTI_LIST(shared_row) path = {0};
    shared_row *step;
    for (; stacks->nodes.items[node].parent != STINTI_NO_INDEX; node = stacks->nodes.items[node].parent)
        if ((step = STINTI_APPEND(set->arena, path)))
            *step = (shared_row){.kind = ROW_FUNCTION, .name = stinti_name_of_node(stacks, node)};
    for (uint32_t at = stacks->nodes.items[node].region; at != STINTI_NO_REGION;
         at = profile->regions.items[at].parent)
        if ((step = STINTI_APPEND(set->arena, path)))
            *step = (shared_row){.kind = ROW_REGION, .name = profile->regions.items[at].label};
    uint32_t row = STINTI_NO_INDEX;
    while (path.count--) {
        path.items[path.count].parent = row;
        const uint32_t found = find_row(set, path.items[path.count]);
        if (found == STINTI_NO_INDEX) break;
        row = found;
    }
    return row;
}
