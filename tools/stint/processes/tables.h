/* The tables of `stint run`'s report: a name, and then figures. */
#ifndef STINT_PROCESSES_TABLES_H
#define STINT_PROCESSES_TABLES_H

#include "../common/ranking.h"

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

enum { ROWS = RANKING_ROOM, NAME_WIDTH = 44, FIGURE_WIDTH = 12 };

/* A list that is cut short anyway need not be filled up with trifles. */
void drop_trifles(ranking *top);

/* `columns` ends with NULL. */
void put_table_heading(stinti_buffer *out, const char *title, const char *const *columns);
void put_row_name(stinti_buffer *out, const char *name);
/* One that is not exact is a lower bound. */
void put_row_figure(stinti_buffer *out, int64_t amount, stint_unit unit, bool exact);
void put_rows_left(stinti_buffer *out, size_t count, size_t shown);

#endif
