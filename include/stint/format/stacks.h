/* The section that holds stacks, and the views that it answers. profile/stacks.h describes its data. */
#ifndef STINTI_FORMAT_STACKS_H
#define STINTI_FORMAT_STACKS_H

#include "hottest.h"
#include "owners.h"
#include "text.h"

STINTI_LOCAL void stinti_show_stacks(stinti_report *report, const void *data, unsigned views) {
    const stinti_stacks *stacks = (const stinti_stacks *)data;
    if (views == STINTI_VIEW_HEADING) {
        stinti_put_missed_time(report, stacks);
        return;
    }
    if (!stacks->has_cpu && !stacks->cpu_remark)
        stinti_put_lacking_views(report, views & STINTI_VIEW_STACKS);
    else if (views & (STINTI_VIEW_STACKS | STINTI_VIEW_DEFAULT))
        stinti_put_hottest(report, stacks);
    if (!(views & STINTI_VIEW_HEAP)) return;
    if (stacks->has_heap || stacks->heap_remark || stacks->has_resident) stinti_put_owners(report, stacks);
    if (!stacks->has_heap && !stacks->heap_remark) stinti_put_lacking_views(report, STINTI_VIEW_HEAP);
}

static const stinti_section_type stinti_stacks_section STINTI_UNUSED = {"stacks",
                                                                        sizeof(stinti_stacks),
                                                                        stinti_stacks_fields,
                                                                        stinti_merge_stacks,
                                                                        stinti_show_stacks,
                                                                        stinti_check_stacks,
                                                                        STINTI_VIEW_STACKS | STINTI_VIEW_HEAP,
                                                                        STINTI_SECTION_IN_HEADING};

/* NULL if the profile has none. */
STINTI_LOCAL stinti_stacks *stinti_find_stacks(const stinti_profile *profile) {
    return (stinti_stacks *)stinti_find_section(profile, &stinti_stacks_section);
}

/* Finds or adds them; NULL when memory has run out. */
STINTI_LOCAL stinti_stacks *stinti_add_stacks(stinti_profile *profile) {
    return (stinti_stacks *)stinti_add_section(profile, &stinti_stacks_section);
}

#endif
