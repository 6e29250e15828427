/* What `stint top` shows. */
#ifndef STINT_TOP_VIEW_H
#define STINT_TOP_VIEW_H

#include "follow.h"

typedef struct {
    const char *title, *name; /* in the table, and for --sort */
    char key;
} column_names;

extern const column_names top_columns[COLUMNS];

typedef struct {
    interval_column sort;
    size_t width;
    size_t regions; /* how many to show; 0 for all but a huge number */
    size_t stacks;  /* of each kind */
    bool colour, has_keys;
} view_options;

/* One line on the file or its program, unless intervals are coming as they should. */
void put_state(stinti_buffer *out, const follower *watch, const view_options *options);

/* The program, its state and the last interval. */
void put_view(stinti_buffer *out, const follower *watch, const view_options *options);

#endif
