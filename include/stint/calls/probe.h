/* Finds what the hooks cost on this machine, by running copies of them on a thread and a tree of their own.
 */
#ifndef STINTI_CALLS_PROBE_H
#define STINTI_CALLS_PROBE_H

#include "hooks.h"

enum { STINTI_PROBE_SITE = 1, STINTI_PROBE_ROUNDS = 4 };

STINTI_HOT void stinti_probe_entry(uintptr_t site) { stinti_on_entry(site, site, site, site); }
STINTI_HOT void stinti_probe_exit(uintptr_t site) { stinti_on_exit(site, site, 0, site); }

STINTI_HOT void stinti_probe_call(uintptr_t site) {
    __asm__ volatile("" : "+r"(site)); /* or the compiler would make versions that know it */
    stinti_probe_entry(site);
    stinti_probe_exit(site);
}

typedef struct {
    stinti_thread thread;
    stinti_node parent, node;
    stinti_track track; /* the node's */
    uint32_t queue[STINTI_PROBE_CALLS];
    stinti_path path;
    stinti_calls calls;
    stinti_frame frame;
    stinti_route route;
} stinti_probe;

/* The ticks of the quickest round. */
STINTI_LOCAL int64_t stinti_probe_treatment(stinti_probe *probe, stinti_treatment treatment) {
    int64_t least = INT64_MAX;
    stinti_set_treatment(&probe->route, treatment);
    for (int round = 0; round < STINTI_PROBE_ROUNDS; round++) {
        probe->track.room = probe->node.laps_to_skip = STINTI_PROBE_CALLS;
        int64_t before = stinti_ticks();
        for (int i = 0; i < STINTI_PROBE_CALLS; i++) stinti_probe_call(STINTI_PROBE_SITE);
        least = stinti_min(least, stinti_ticks() - before);
    }
    return stinti_max(least, 1);
}

/* With signals held. It takes some 20 microseconds, and leaves stinti_own_calls to be set again. */
STINTI_LOCAL void stinti_probe_costs(void) {
    stinti_probe *probe = (stinti_probe *)stinti_os_map(sizeof *probe);
    if (!probe) return;
    stinti_ticks(); /* chooses the clock */
    probe->thread.current = probe->node.parent = probe->route.parent = &probe->parent;
    probe->node.path = &probe->path;
    probe->node.depth = 1;
    probe->thread.upkeep_due = INT64_MAX;
    probe->track.queue = probe->queue;
    stinti_begin_calls(&probe->calls, &probe->thread);
    probe->calls.root.inner = &probe->frame;
    probe->frame.outer = &probe->calls.root;
    probe->calls.no_route.callee = &probe->route;
    probe->route.node = &probe->node;
    probe->route.function = probe->route.site = STINTI_PROBE_SITE;
    probe->route.spread = UINTPTR_MAX;
    probe->route.generation = STINTI_LOAD(stinti_route_generation);
    stinti_own_calls = &probe->calls;
    int64_t timed = stinti_probe_treatment(probe, STINTI_TIMED), inside = 0;
    /* Not the shortest lap: some counters move in steps that are as long as one. */
    for (int i = 0; i < STINTI_PROBE_CALLS; i++)
        inside += stinti_min(probe->queue[i], timed / STINTI_PROBE_CALLS);
    STINTI_POKE(stinti_call_costs.inside, inside);
    STINTI_POKE(stinti_call_costs.skipped, stinti_probe_treatment(probe, STINTI_THROTTLED));
    STINTI_POKE(stinti_call_costs.unmeasured, stinti_probe_treatment(probe, STINTI_RECURSIVE));
    STINTI_STORE(stinti_call_costs.timed, timed);
    stinti_own_calls = NULL;
    stinti_os_unmap(probe, sizeof *probe);
}

/* It runs at the first call, since it has the clock chosen. */
__attribute__((constructor(101))) STINTI_LOCAL void stinti_offer_probe(void) {
    stinti_find_call_costs = stinti_probe_costs;
}

#endif
