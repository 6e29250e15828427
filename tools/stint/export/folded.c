/* Folded stacks for flamegraph.pl: a line such as "main;solve 1200" gives one region's own part. */
#include "../common/message.h"
#include "../common/pages.h"
#include "export.h"
#include "stacks.h"

#include <ctype.h>

/* flamegraph.pl takes the 7 of "step 7" for the first count of a differential graph. */
static void join_trailing_number(char *name) {
    char *space = strrchr(name, ' ');
    if (space && isdigit((unsigned char)space[1]) && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

/* The format has no escapes, so what its readers would take for syntax is replaced. */
const char *folded_name(stinti_arena *arena, const char *label) {
    char *name = frame_name(arena, label);
    if (!name) return NULL;
    for (char *at = name; *at; at++) {
        if (*at == ';') *at = ':';
        /* Names are pasted into a script in the SVG, with quotes escaped but not backslashes. */
        if (*at == '\'' && at > name && at[-1] == '\\') *at = '"';
    }
    join_trailing_number(name);
    return name;
}

typedef struct {
    const char *name, *caveat;
} frame;

static void put_stack(stinti_buffer *out, const stinti_profile *profile, const frame *frames, uint32_t *stack,
                      uint32_t region) {
    size_t depth = 0;
    for (; region != STINTI_NO_REGION; region = profile->regions.items[region].parent)
        stack[depth++] = region;
    while (depth-- > 0) {
        const frame *next = &frames[stack[depth]];
        stinti_put(out, next->name);
        if (next->caveat) {
            stinti_put(out, " [");
            stinti_put(out, next->caveat);
            stinti_put_char(out, ']');
        }
        stinti_put_char(out, depth ? ';' : ' ');
    }
}

bool write_folded(stinti_buffer *out, const stinti_profile *profile, uint32_t component) {
    if (component == STINTI_NO_COMPONENT) component = default_component(profile);
    if (!require_laps(profile, component)) return false;

    stinti_arena scratch = stinti_arena_on(&system_pages);
    const region_weight *weights = weigh_regions(&scratch, profile, component, WEIGH_GROWTH);
    frame *frames = STINTI_NEW(&scratch, frame, profile->regions.count);
    uint32_t *stack = STINTI_NEW(&scratch, uint32_t, profile->regions.count);
    bool empty = true;
    for (uint32_t i = 0; weights && frames && stack && i < profile->regions.count; i++) {
        const stinti_region *region = &profile->regions.items[i];
        frames[i] = (frame){folded_name(&scratch, region->label), caveat_of(profile, region, component)};
        if (!frames[i].name) break;
        if (!weights[i].own) continue;
        put_stack(out, profile, frames, stack, i);
        stinti_put_integer(out, weights[i].own);
        stinti_put_char(out, '\n');
        empty = false;
    }
    if (!release_scratch(&scratch)) return false;
    if (empty)
        complain("nothing to export: %s rose in no region", profile->components.items[component].label);
    return !empty;
}
