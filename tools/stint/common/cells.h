/* Right-aligned cells, for lists with fixed columns. A space always comes before the text. */
#ifndef STINT_COMMON_CELLS_H
#define STINT_COMMON_CELLS_H

#include <stint/base/buffer.h>
#include <stint/base/quantity.h>

void put_cell(stinti_buffer *out, const char *text, size_t width);

/* `mark`, such as ">=" or "+", goes before an amount that is available. */
void put_amount_cell(stinti_buffer *out, const char *mark, int64_t amount, stint_unit unit, size_t width);

#endif
