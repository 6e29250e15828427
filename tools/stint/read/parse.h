/* Turns JSON, from a file or from memory, into a profile. It prints nothing. */
#ifndef STINT_READ_PARSE_H
#define STINT_READ_PARSE_H

#include "draft.h"

/* Fills `into`, which is initialised and empty. On failure `json` has the place and the cause. Of the
 * sections, it reads those of `section_types`, which end with NULL or are NULL. */
bool parse_profile(json_reader *json, stinti_profile *into, const stinti_section_type *const *section_types);

#endif
