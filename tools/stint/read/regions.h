/* Reads the list of regions, with their metrics. */
#ifndef STINT_READ_REGIONS_H
#define STINT_READ_REGIONS_H

#include "draft.h"

void read_draft_regions(profile_draft *draft);

#endif
