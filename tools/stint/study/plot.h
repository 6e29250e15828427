/* A line chart as SVG, which needs no script. */
#ifndef STINT_STUDY_PLOT_H
#define STINT_STUDY_PLOT_H

#include "../common/markup.h"
#include "table.h"

/* The page has this many colours, the classes c0 to c7. */
enum { COLOURS = 8 };

/* Plots the rows' medians, or their speed-ups, against the axis. The lines of one row each have a colour;
 * with several rows, each row has one. `points` has room for one in each group. */
void put_plot(markup_writer *page, const study *work, const table *in, const row *rows, size_t count,
              axis along, bool speedup, point *points);

#endif
