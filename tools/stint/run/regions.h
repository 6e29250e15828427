/* Turns a watched command into an ordinary profile, which every view, export and comparison takes. */
#ifndef STINT_RUN_REGIONS_H
#define STINT_RUN_REGIONS_H

#include "watch.h"

/* Fills in the run, the components and the regions from `processes_in(profile)` and the result. */
void describe_run(stinti_profile *profile, watch_result *result);

#endif
