/* The rows of a tree of stacks. All weights share them, so that a weight costs the page only its figures. */
#ifndef STINT_PAGE_STACK_ROWS_H
#define STINT_PAGE_STACK_ROWS_H

#include "../stacks/stacks.h"

typedef enum { ROW_REGION, ROW_FUNCTION, ROW_REST } row_kind;

typedef struct {
    uint32_t parent; /* an earlier row, or STINTI_NO_INDEX */
    row_kind kind;
    const char *name;
} shared_row;

/* Begins as zeroes but for its arena, which tells if memory ran out. */
typedef struct {
    stinti_arena *arena;
    STINTI_LIST(shared_row) rows;
    stinti_index index;
} row_set;

/* One weight's figures in one row. An error is as in stack_row. */
typedef struct {
    bool is_present;
    int64_t sum, self, error;
} row_weight;

/* By row. Those past its end have none of the weight. */
typedef STINTI_LIST(row_weight) row_weights;

/* STINTI_NO_INDEX if there is none. */
uint32_t find_row(row_set *set, shared_row row);

/* Finds or adds it, with a copy of its name. */
uint32_t add_row(row_set *set, shared_row row);

/* Both add the rows of a `tree` from stacks_as_regions, and put their figures in `scratch`. An inverted tree
 * has each function's self at the top, and under it the callers through which that weight came. */
row_weights add_rows_top_down(row_set *set, const stinti_profile *tree, stinti_arena *scratch);
row_weights add_rows_inverted(row_set *set, const stinti_profile *tree, stinti_arena *scratch);

/* The top-down row of a node of the profile's stacks, or the nearest above it that has one. */
uint32_t find_row_of_node(row_set *set, const stinti_profile *profile, uint32_t node);

#endif
