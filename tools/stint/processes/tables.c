/* Cells of fixed widths, so that the tables of one report line up. */
#include "tables.h"

#include "../common/cells.h"

#include <stint/format/label.h>
#include <stint/format/marks.h>
#include <stint/format/number.h>

void drop_trifles(ranking *top) {
    while (top->offered > ROWS && top->count > 1 && top->weights[top->count - 1] < top->weights[0] / 12)
        top->count--;
}

void put_row_figure(stinti_buffer *out, int64_t amount, stint_unit unit, bool exact) {
    put_amount_cell(out, stinti_mark_sign(stinti_settle_marks(amount, exact ? 0 : STINTI_PARTIAL, false)),
                    amount, unit, FIGURE_WIDTH);
}

void put_row_name(stinti_buffer *out, const char *name) {
    stinti_put(out, "  ");
    stinti_pad(out, stinti_put_label_within(out, name, NAME_WIDTH), NAME_WIDTH);
}

void put_table_heading(stinti_buffer *out, const char *title, const char *const *columns) {
    stinti_put_char(out, '\n');
    stinti_put(out, title);
    stinti_pad(out, strlen(title), NAME_WIDTH + 2);
    for (; *columns; columns++) put_cell(out, *columns, FIGURE_WIDTH);
    stinti_put_char(out, '\n');
}

void put_rows_left(stinti_buffer *out, size_t count, size_t shown) {
    if (count > shown) stinti_put_phrase(out, "  and $n more\n", (int64_t)(count - shown), 0);
}
