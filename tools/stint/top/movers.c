/* Subtracts one tree of stacks from the next. */
#include "movers.h"

#include "../stacks/stacks.h"
#include "interval.h"

#include <stint/format/stacks.h>

static int64_t self_of(const stinti_profile *tree, uint32_t region) {
    const stinti_metric *metric = region == STINTI_NO_REGION ? NULL : tree->regions.items[region].metrics;
    return metric ? metric->self : 0;
}

void advance_movers(movers *stacks, mover_kind kind, const stinti_profile *profile) {
    static const char *const weights[MOVER_KINDS] = {"cpu", "retained", "resident"};
    const stinti_stacks *section = stinti_find_stacks(profile);
    movers next = {0};
    bool has_weight =
        section && (bool[MOVER_KINDS]){section->has_cpu, section->has_heap, section->has_resident}[kind];
    if (has_weight && stacks_as_regions(profile, parse_weight("top", weights[kind]), false, &next.tree) !=
                          STINTI_NO_COMPONENT) {
        const uint32_t *matches = match_regions(&stacks->tree, &next.tree);
        for (uint32_t i = 0; matches && i < next.tree.regions.count; i++) {
            int64_t gain = self_of(&next.tree, i) - self_of(&stacks->tree, matches[i]);
            if (gain > 0) offer_to_ranking(&next.gains, i, gain);
        }
    }
    stinti_profile_release(&stacks->tree);
    *stacks = next;
}
