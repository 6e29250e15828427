/* A region that starts directly inside itself is recursion, or else its last stop was missed. Which, only
 * shows later: a lap that has had others inside it is stopped, or it never is. So until it has been seen to
 * recurse, the latest such lap is measured on the side, and those laps count if the outer ones never end. */
#ifndef STINTI_RUNTIME_MEASURE_RESTARTS_H
#define STINTI_RUNTIME_MEASURE_RESTARTS_H

#include "meters.h"
#include "nodes.h"

/* Its meters follow it. */
typedef struct stinti_restarts {
    stinti_node *node; /* which has the laps */
    uint64_t outer;    /* the serial of the lap that they were last inside, until that is abandoned; or 0 */
} stinti_restarts;

STINTI_LOCAL stinti_restarts *stinti_restarts_of(stinti_node *node) {
    const stinti_totals *first = STINTI_LOAD(stinti_tracks_of(node)->totals);
    return first ? STINTI_LOAD(first->restarts) : NULL;
}

/* The fast path stops the outer lap without a word, but then the node has another open, or none. */
STINTI_LOCAL bool stinti_has_recursed(stinti_node *node) {
    const stinti_restarts *restarts = stinti_restarts_of(node);
    uint64_t outer = restarts ? STINTI_LOAD(restarts->outer) : 0;
    return STINTI_PEEK(node->is_recursive) || (outer && outer != STINTI_LOAD(node->serial));
}

STINTI_LOCAL stinti_restarts *stinti_add_restarts(stinti_thread_state *state, stinti_node *node) {
    stinti_node_name name = stinti_name_node(node, node->plan, node->label, NULL, STINTI_RESTART_NODE);
    stinti_totals *first = stinti_totals_of(&state->nodes.arena, stinti_tracks_of(node));
    stinti_restarts *restarts = (stinti_restarts *)stinti_allocate(
        &state->nodes.arena, sizeof *restarts + node->plan->count * sizeof(stint_meter));
    if (!first || !restarts || !(restarts->node = stinti_add_node(state, &name, node->path))) return NULL;
    STINTI_STORE(first->restarts, restarts);
    return restarts;
}

STINTI_LOCAL stinti_edge stinti_edge_of_restart(stinti_thread_state *state, const stinti_bundle *bundle,
                                                stinti_restarts *restarts) {
    stinti_edge edge = {
        state, bundle, restarts->node->plan, (stint_meter *)(void *)(restarts + 1), restarts->node, NULL,
        true,  false};
    return edge;
}

STINTI_LOCAL void stinti_abandon_restart(stinti_restarts *restarts) {
    if (!restarts->node->serial) return;
    STINTI_STORE(restarts->node->serial, 0);
    STINTI_STORE(restarts->node->stranded, restarts->node->stranded + 1);
}

STINTI_WARM void stinti_start_restart(stinti_thread_state *state, const stinti_bundle *bundle,
                                      stinti_node *node) {
    stinti_restarts *restarts = stinti_restarts_of(node);
    if (stinti_has_recursed(node) || node->flags & STINTI_REPEAT ||
        (!restarts && !(restarts = stinti_add_restarts(state, node)))) {
        STINTI_POKE(node->is_recursive, true);
        return;
    }
    stinti_edge edge = stinti_edge_of_restart(state, bundle, restarts);
    STINTI_STORE(restarts->outer, node->serial);
    STINTI_POKE(node->was_reentered, true);
    stinti_abandon_restart(restarts);
    STINTI_COUNT_UP(edge.node->count);
    STINTI_STORE(edge.node->started, stinti_start_meters(&edge));
    STINTI_STORE(edge.node->serial, ++state->thread.serial);
}

/* The stop is taken for that of the latest. If that has had its own, this lap was around it. */
STINTI_WARM void stinti_stop_restart(stinti_thread_state *state, const stinti_bundle *bundle,
                                     stinti_node *node, int64_t now) {
    stinti_restarts *restarts = stinti_restarts_of(node);
    if (!restarts || !restarts->node->serial) {
        STINTI_POKE(node->is_recursive, true);
        return;
    }
    stinti_edge edge = stinti_edge_of_restart(state, bundle, restarts);
    STINTI_STORE(edge.node->serial, 0);
    stinti_stop_meters(&edge, now);
}

/* Before the node's open lap is stranded. */
STINTI_LOCAL void stinti_abandon_restarts(stinti_node *node) {
    stinti_restarts *restarts = stinti_restarts_of(node);
    if (!restarts) return;
    if (stinti_has_recursed(node)) STINTI_POKE(node->is_recursive, true);
    STINTI_STORE(restarts->outer, 0);
    stinti_abandon_restart(restarts);
}

#endif
