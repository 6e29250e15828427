/* Right-aligned cells. */
#include "cells.h"

#include <stint/format/number.h>

void put_cell(stinti_buffer *out, const char *text, size_t width) {
    stinti_pad(out, strlen(text) + 1, width);
    stinti_put_char(out, ' ');
    stinti_put(out, text);
}

void put_amount_cell(stinti_buffer *out, const char *mark, int64_t amount, stint_unit unit, size_t width) {
    char bytes[48];
    stinti_buffer cell = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    if (amount != STINT_UNAVAILABLE) stinti_put(&cell, mark);
    stinti_put_amount(&cell, amount, unit);
    put_cell(out, stinti_buffer_text(&cell), width);
}
