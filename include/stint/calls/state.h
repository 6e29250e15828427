/* What a thread keeps of its calls: a shadow of its stack, and what it has learnt about each way into a
 * function. All of it is in the thread's arena and never moves, so a signal handler finds it whole. */
#ifndef STINTI_CALLS_STATE_H
#define STINTI_CALLS_STATE_H

#include "../core/interface.h"

/* In a hook: the stack pointer of the function that called it. Clang's CFA is off on AArch64. */
#if defined(__clang__) && defined(__aarch64__)
#define STINTI_CALLERS_STACK() ((uintptr_t)__builtin_sponentry())
#else
#define STINTI_CALLERS_STACK() ((uintptr_t)__builtin_dwarf_cfa())
#endif

typedef enum {
    STINTI_BY_RUNTIME, /* the first call, other components than wall_clock, or past a limit */
    STINTI_TIMED,
    STINTI_THROTTLED,
    STINTI_RECURSIVE,
    STINTI_EXCLUDED
} stinti_treatment;

/* One function, entered from one other, under one region. */
typedef struct stinti_route {
    uintptr_t function;
    uintptr_t site, outer_site; /* where it and the function around it call the entry hook */
    stinti_node *parent, *node;
    /* It has been seen from `nearest` to `nearest + spread` bytes below the function around it. Any other
     * distance may mean that that one was left by a jump. */
    uintptr_t nearest, spread;
    uint32_t generation;
    uint32_t
        timed_generation; /* the same while it is timed by the counter, so that one comparison tells all */
    stinti_treatment treatment;
    struct stinti_route *callee;       /* the one that was taken from it last */
    int64_t judged_laps, judged_ticks; /* its node's, when it was last judged */
    struct stinti_route *next;
    const char *label;
    stint_meter *meters;
    uint32_t meter_count;
    bool is_inlined, was_interrupted;
    bool enters_plugin; /* from another module */
    const struct stinti_code_module *module;
    uintptr_t extent;              /* from its position up to its return address */
    uintptr_t code_size;           /* 0 if it is inlined or has no symbol */
    int64_t credit, last_measured; /* for throttling */
} stinti_route;

typedef struct stinti_frame {
    struct stinti_frame *outer, *inner;
    stinti_route *route;
    uintptr_t position; /* the function's stack pointer at its entry hook */
    uintptr_t call_site;
    stinti_node *node;
    uint64_t timed_serial;      /* of a lap that is timed by the counter; otherwise one that no lap has */
    uint64_t serial;            /* of any other */
    int64_t started;            /* in ticks; by the coarse clock if the lap is skipped */
    stinti_treatment treatment; /* STINTI_THROTTLED for a skipped lap, STINTI_EXCLUDED for none */
    /* Only for STINTI_BY_RUNTIME. */
    stinti_lap_state state;
    bool has_meters;
} stinti_frame;

/* Its buckets follow it. */
typedef struct {
    size_t mask;
} stinti_route_table;

/* The options, as they bear on functions. */
typedef struct {
    stinti_bundle *bundle;
    uint32_t wall_slot; /* past the bundle's end if it has no wall_clock */
    bool is_timer, throttles;
} stinti_call_rules;

typedef struct stinti_calls {
    stinti_frame *top;
    stinti_thread *thread;
    stinti_route_table *table;
    stinti_call_rules rules;
    uint32_t generation; /* of the rules */
    size_t route_count;
    int64_t microsecond; /* in ticks */
    stinti_frame root;
    stinti_route no_route; /* the root's */
    stinti_route own_work; /* stands for whatever a component calls */
} stinti_calls;

/* NULL until the thread's first call, while stint learns a route, and once its arena is gone. */
static __thread stinti_calls *stinti_own_calls STINTI_UNUSED;
/* Rises whenever the options or the loaded modules may have changed, and routes have to be learnt again. */
static uint32_t stinti_route_generation STINTI_UNUSED;

#define STINTI_NO_SERIAL UINT64_MAX

/* What the hooks cost on this machine, in ticks. Its address is the `key` of every function's node. */
static struct {
    int64_t timed, inside, skipped, unmeasured; /* for STINTI_PROBE_CALLS calls; 0 until they are known */
} stinti_call_costs STINTI_UNUSED;

enum { STINTI_PROBE_CALLS = 64 };

STINTI_INLINE void stinti_set_treatment(stinti_route *route, stinti_treatment treatment) {
    bool is_shortest =
        treatment == STINTI_TIMED && !route->enters_plugin && STINTI_PEEK(stinti_this_module.uses_counter);
    STINTI_STORE(route->timed_generation, route->generation - 1);
    STINTI_STORE(route->treatment, treatment);
    STINTI_STORE(route->timed_generation, route->generation - !is_shortest);
}

/* What an entry hook is told. */
typedef struct {
    uintptr_t function, call_site, site, position;
    uintptr_t slot; /* where the return address is kept */
} stinti_entry_point;

STINTI_ALWAYS_INLINE stinti_route **stinti_bucket_for(stinti_route_table *table, const stinti_node *parent,
                                                      uintptr_t function, uintptr_t outer_site,
                                                      uintptr_t site) {
    uint64_t hash = ((uintptr_t)parent + site + 2 * function + 8 * outer_site) * UINT64_C(0x9e3779b97f4a7c15);
    return (stinti_route **)(table + 1) + (hash >> 32 & table->mask);
}

STINTI_ALWAYS_INLINE bool stinti_is_route_of(const stinti_route *route, const stinti_node *parent,
                                             uintptr_t function, uintptr_t outer_site, uintptr_t site) {
    return route->site == site && route->parent == parent && route->outer_site == outer_site &&
           route->function == function;
}

STINTI_ALWAYS_INLINE stinti_route *stinti_find_route(const stinti_calls *calls, const stinti_node *parent,
                                                     uintptr_t function, uintptr_t site) {
    uintptr_t outer_site = calls->top->route->site;
    stinti_route *route = *stinti_bucket_for(calls->table, parent, function, outer_site, site);
    while (route && STINTI_UNLIKELY(!stinti_is_route_of(route, parent, function, outer_site, site)))
        route = route->next;
    return route;
}

/* A signal handler may use the frame until it is the top, and looks at its position from then on. */
STINTI_ALWAYS_INLINE void stinti_push_frame(stinti_calls *calls, stinti_frame *frame, stinti_route *route,
                                            uintptr_t position, uintptr_t call_site) {
    frame->position = position;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    calls->top = frame;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    frame->position = position;
    frame->route = route;
    frame->call_site = call_site;
}

STINTI_ALWAYS_INLINE void stinti_pop_frame(stinti_calls *calls, const stinti_frame *frame) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    calls->top = frame->outer;
}

STINTI_ALWAYS_INLINE void stinti_keep_lap(stinti_frame *frame, const stinti_lap *lap,
                                          stinti_treatment treatment) {
    frame->node = (stinti_node *)lap->owner;
    frame->timed_serial = STINTI_NO_SERIAL;
    frame->serial = lap->serial;
    frame->treatment = treatment;
}

STINTI_ALWAYS_INLINE void stinti_keep_no_lap(stinti_frame *frame, stinti_treatment treatment) {
    frame->timed_serial = STINTI_NO_SERIAL;
    frame->treatment = treatment;
}

STINTI_ALWAYS_INLINE uint64_t stinti_serial_of(const stinti_frame *frame) {
    return frame->timed_serial != STINTI_NO_SERIAL ? frame->timed_serial : frame->serial;
}

STINTI_ALWAYS_INLINE stinti_lap stinti_lap_of(const stinti_frame *frame) {
    stinti_lap lap = {frame->node, stinti_serial_of(frame), frame->node->path,
                      frame->treatment == STINTI_TIMED       ? STINTI_MEASURED
                      : frame->treatment == STINTI_THROTTLED ? STINTI_SKIPPED
                                                             : frame->state,
                      stinti_this_thread};
    return lap;
}

#endif
