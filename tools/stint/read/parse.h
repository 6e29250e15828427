/* Turns JSON, from a file or from memory, into a profile. It prints nothing. */
#ifndef STINT_READ_PARSE_H
#define STINT_READ_PARSE_H

#include "json.h"

#include <stint/profile/profile.h>

enum { PROFILE_MAX_REGIONS = 10000000, PROFILE_MAX_DEPTH = 65536 };

/* Offered each top-level key that the library does not write. Reads its value and gives true, or declines. */
typedef bool (*member_reader)(json_reader *json, stinti_profile *into);

/* Fills `into`, which is initialised and empty. On failure `json` has the place and the cause.
 * `read_other` may be NULL. */
bool parse_profile(json_reader *json, stinti_profile *into, member_reader read_other);

#endif
