/* Runs an instrumented program, and describes its profile in a few lines. */
#ifndef STINT_TESTS_CALLS_OUTLINE_H
#define STINT_TESTS_CALLS_OUTLINE_H

#include "support.h"

/* The latest run. */
extern outcome last_run;

/* The profile of `program`, which must succeed. `setting` is an environment variable, or NULL. */
const stinti_profile *profile_of(const char *program, const char *argument, const char *setting);

/* What is under a region, or under the top for NULL: "parse 2 (read 4, fail 1!1)" says that parse was called
 * twice, and that fail's one lap is unfinished. */
const char *outline_under(const stinti_profile *profile, const char *path);

/* Over all rows with this label. */
uint64_t calls_of(const stinti_profile *profile, const char *label);

#endif
