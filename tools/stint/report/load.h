/* Reads the profiles that `stint report` was given into one. */
#ifndef STINT_REPORT_LOAD_H
#define STINT_REPORT_LOAD_H

#include "request.h"

/* Initialises `all`, which the caller releases whether or not this succeeds. Prints its own messages. */
bool load_profiles(const report_request *request, char *const *names, size_t count, stinti_profile *all);

#endif
