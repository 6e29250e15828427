/* The HTML report: one page that holds its own styles, scripts and figures. */
#ifndef STINT_TOOL_PAGE_H
#define STINT_TOOL_PAGE_H

#include "../stacks/stacks.h"

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* The page opens on the stacks by `first`, unless that is NULL. Gives false, after saying so, if memory ran
 * out. */
bool write_page(stinti_buffer *out, const stinti_profile *profile, const stack_weight *first);

#endif
