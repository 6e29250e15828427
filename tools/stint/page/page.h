/* The HTML report: one page that holds its own styles, scripts and figures. */
#ifndef STINT_TOOL_PAGE_H
#define STINT_TOOL_PAGE_H

#include "../stacks/stacks.h"

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* What a page opens on: a component's label or a weight of the stacks. With neither, it chooses. */
typedef struct {
    const char *component;
    const stack_weight *stacks;
} page_opening;

/* Gives false, after saying so, if memory ran out. */
bool write_page(stinti_buffer *out, const stinti_profile *profile, page_opening first);

#endif
