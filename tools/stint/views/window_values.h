/* The part of the windows view that follows values from step to step. */
#ifndef STINT_VIEWS_WINDOW_VALUES_H
#define STINT_VIEWS_WINDOW_VALUES_H

#include <stint/format/report.h>

void put_window_values(stinti_report *report);

#endif
