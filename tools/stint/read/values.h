/* Reads a region's values, and a gauge's level. */
#ifndef STINT_READ_VALUES_H
#define STINT_READ_VALUES_H

#include "draft.h"

/* Each is a field's reader: into a region's list of values, and into a stinti_level. */
void read_values(void *context, void *member);
void read_level(void *context, void *member);

#endif
