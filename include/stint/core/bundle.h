/* A bundle is a set of components that a region measures together. */
#ifndef STINTI_CORE_BUNDLE_H
#define STINTI_CORE_BUNDLE_H

#include "component.h"
#include "each.h"
#include "timer.h"

#ifndef STINTI_DISABLED

/* `is_timer` is a constant in the functions below, so each bundle keeps only its own half of them. */
STINTI_ALWAYS_INLINE bool stinti_is_timer(const stinti_definition *const *components, size_t count) {
    return count == 1 && components[0]->unit == STINTI_TICKS;
}

STINTI_ALWAYS_INLINE void stinti_request_start(stinti_bundle *bundle, const char *label,
                                               stinti_start_kind kind, stint_place place, int64_t every,
                                               stinti_lap *lap, stint_meter *meters) {
    stinti_request request = {bundle, label, kind, place, every};
    stinti_runtime()->start(&request, lap, meters);
}

STINTI_ALWAYS_INLINE void stinti_bundle_start(stinti_bundle *bundle, size_t count, const char *label,
                                              stinti_lap *lap, stint_meter *meters) {
    if (stinti_is_off(stinti_this_thread)) {
        *lap = stinti_ignored_lap();
        stinti_leave_unmeasured(meters, count);
    } else {
        stinti_request_start(bundle, label, STINTI_HERE, NULL, 0, lap, meters);
    }
}

/* A timer's handle goes to these two as a copy or in pieces, never by its own address, so that the compiler
 * can keep it in registers: copying it in memory would cost as much as the clock. */

STINTI_HOT int64_t stinti_open_timer(stinti_thread *thread, stinti_bundle *bundle, const char *label,
                                     stinti_lap *lap) {
    return stinti_timer_start(thread, bundle, label, lap);
}

/* Gives the lap, or a negative number if it was not this thread's to end. `now` may be unavailable. */
STINTI_HOT int64_t stinti_close_timer(void *node, uint64_t serial, stint_place path, int64_t started,
                                      int64_t now) {
    stinti_lap lap = {node, serial, path, STINTI_MEASURED, NULL};
    if (now == STINT_UNAVAILABLE) now = stinti_ticks();
    return stinti_timer_stop(stinti_this_thread, &lap, started, now)
               ? stinti_lap_between(STINT_COUNTER, started, now)
               : -1;
}

/* Gives the tick at which it started, if the lap is measured. */
STINTI_ALWAYS_INLINE int64_t stinti_begin_timer(stinti_bundle *bundle, const char *label, stinti_lap *lap) {
    stinti_thread *own[] = {stinti_is_literal(label) ? stinti_inline_thread() : NULL};
    stinti_node *node[] = {*own ? stinti_guess(*own, STINTI_PEEK(bundle->plan)) : NULL};
    if (*node && stinti_has_label(*node, label)) return stinti_start_inline(*own, *node, lap);
    stinti_lap opened;
    if (stinti_is_off(*own = stinti_this_thread)) {
        *lap = stinti_ignored_lap();
        return STINT_UNAVAILABLE;
    }
    int64_t now[] = {stinti_open_timer(*own, bundle, label, &opened)};
    lap->owner = STINTI_PEEK(opened.owner);
    lap->serial = STINTI_PEEK(opened.serial);
    lap->path = STINTI_PEEK(opened.path);
    lap->state = opened.state;
    lap->thread = STINTI_PEEK(opened.thread);
    return *now;
}

/* As stinti_close_timer. */
STINTI_ALWAYS_INLINE int64_t stinti_end_timer(const stinti_lap *lap, int64_t started) {
    int64_t now = STINT_UNAVAILABLE;
    if (STINTI_LIKELY(stinti_stop_inline(lap, started, &now))) return now - started;
    return stinti_close_timer(lap->owner, lap->serial, lap->path, started, now);
}

STINTI_ALWAYS_INLINE void stinti_timer_handle_start(stinti_bundle *bundle, const char *label, stinti_lap *lap,
                                                    stint_meter *wall) {
    int64_t now = stinti_begin_timer(bundle, label, lap);
    bool is_measured = lap->state == STINTI_MEASURED;
    stinti_meter_reset(wall, is_measured ? now : 0,
                       is_measured ? STINTI_RUNNING | STINTI_WAS_STARTED : STINTI_NO_VALUE);
}

STINTI_HOT void stinti_request_stop(stinti_bundle *bundle, stinti_lap *lap, stint_meter *meters) {
    if (lap->state == STINTI_MEASURED || !stinti_stop_unmeasured(stinti_this_thread, lap))
        stinti_runtime()->stop(bundle, lap, meters);
}

STINTI_ALWAYS_INLINE void stinti_bundle_stop(stinti_bundle *bundle, bool is_timer, stinti_lap *lap,
                                             stint_meter *meters) {
    if (is_timer && STINTI_LIKELY(lap->state == STINTI_MEASURED)) {
        int64_t ticks = stinti_end_timer(lap, meters->value);
        if (STINTI_UNLIKELY(ticks < 0)) return;
        stinti_meter_add_lap(meters, ticks);
        lap->state = STINTI_STOPPED;
    } else if (is_timer && lap->state != STINTI_IGNORED) {
        stinti_lap lap_copy = *lap;
        stint_meter wall = *meters;
        stinti_request_stop(bundle, &lap_copy, &wall);
        lap->state = lap_copy.state;
        *meters = wall;
    } else if (lap->state != STINTI_IGNORED) {
        stinti_request_stop(bundle, lap, meters);
    }
}

STINTI_ALWAYS_INLINE void stinti_bundle_sample(stinti_bundle *bundle, bool is_timer, const stinti_lap *lap,
                                               stint_meter *meters) {
    stinti_lap lap_copy = *lap;
    if (lap->state != STINTI_IGNORED) stinti_runtime()->sample(bundle, &lap_copy, is_timer ? NULL : meters);
}

/* Nobody can see a scope's meters, so a scope is made in place and sets no more of them than it needs. */

STINTI_AT_CALL_SITE void stinti_open_scope(stinti_bundle *bundle, bool is_timer, const char *label,
                                           stinti_lap *lap, stint_meter *meters) {
    if (is_timer)
        meters->value = stinti_begin_timer(bundle, label, lap);
    else if (stinti_is_off(stinti_this_thread))
        lap->state = STINTI_IGNORED;
    else
        stinti_request_start(bundle, label, STINTI_HERE, NULL, 0, lap, meters);
}

STINTI_AT_CALL_SITE void stinti_close_scope(stinti_bundle *bundle, bool is_timer, stinti_lap *lap,
                                            stint_meter *meters) {
    if (is_timer && STINTI_LIKELY(lap->state == STINTI_MEASURED)) {
        stinti_end_timer(lap, meters->value);
    } else if (is_timer && lap->state != STINTI_IGNORED) {
        stinti_lap copy = *lap;
        stinti_request_stop(bundle, &copy, NULL);
    } else if (lap->state != STINTI_IGNORED) {
        stinti_request_stop(bundle, lap, meters);
    }
}

/* A skipped lap stays in registers, and only a measured one uses the handle. */
typedef struct {
    stinti_lap skipped;
    stinti_bundle *bundle;
    stinti_lap *lap;
    stint_meter *meters;
} stinti_hot_scope;

STINTI_AT_CALL_SITE stinti_hot_scope stinti_open_hot_scope(stinti_bundle *bundle, const char *label,
                                                           int64_t every, stinti_lap *lap,
                                                           stint_meter *meters) {
    stinti_thread *thread = stinti_this_thread;
    stinti_node *node = stinti_expected(thread, bundle, label);
    stinti_hot_scope scope = {stinti_ignored_lap(), bundle, lap, meters};
    if (STINTI_LIKELY(node && node->laps_to_skip))
        scope.skipped = stinti_skip(thread, node);
    else if (stinti_is_off(thread))
        lap->state = STINTI_IGNORED;
    else
        stinti_request_start(bundle, label, STINTI_EVERY, NULL, every, lap, meters);
    return scope;
}

STINTI_AT_CALL_SITE void stinti_close_hot_scope(stinti_hot_scope *scope) {
    if (STINTI_LIKELY(scope->skipped.state == STINTI_SKIPPED)) {
        if (STINTI_LIKELY(stinti_stop_unmeasured(stinti_this_thread, &scope->skipped))) return;
        *scope->lap = scope->skipped;
    }
    if (scope->lap->state != STINTI_IGNORED) stinti_request_stop(scope->bundle, scope->lap, scope->meters);
}

#endif

#define STINTI_METER_FIELD(label) stint_meter label;
#define STINTI_COMPONENT_ADDRESS(label) &stinti_component_called_##label,
/* The meters come first in a handle, and the runtime takes them as an array. */
#define STINTI_PARTS(handle) &(handle)->stinti_its_lap, (stint_meter *)(void *)(handle)

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a type */
#define STINT_BUNDLE(name, ...)                                                                              \
    STINTI_STATIC_ASSERT(STINTI_COUNT(__VA_ARGS__) <= 16, "a bundle takes at most 16 components");           \
    typedef struct {                                                                                         \
        STINTI_EACH(STINTI_METER_FIELD, __VA_ARGS__)                                                         \
        stinti_lap stinti_its_lap;                                                                           \
    } name;                                                                                                  \
    static const stinti_definition *const stinti_components_of_##name[] STINTI_UNUSED = {                        \
        STINTI_EACH(STINTI_COMPONENT_ADDRESS, __VA_ARGS__)};                                                 \
    STINTI_BUNDLE_FUNCTIONS(name, stinti_bundle_of_##name, stinti_components_of_##name,                      \
                            STINTI_COUNT(__VA_ARGS__))                                                       \
    struct stinti_takes_a_semicolon

#ifndef STINTI_DISABLED
#define STINTI_BUNDLE_FUNCTIONS(name, bundle, components, count)                                             \
    static stinti_bundle bundle STINTI_UNUSED = {NULL, &stinti_this_module, #name, components, count};       \
    STINTI_AT_CALL_SITE name name##_start(const char *stinti_label) {                                        \
        name stinti_handle, stinti_timer;                                                                    \
        if (stinti_is_timer(components, count)) {                                                            \
            stinti_timer_handle_start(&bundle, stinti_label, STINTI_PARTS(&stinti_timer));                   \
            return stinti_timer;                                                                             \
        }                                                                                                    \
        stinti_bundle_start(&bundle, count, stinti_label, STINTI_PARTS(&stinti_handle));                     \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_INLINE name name##_start_at(stint_place stinti_place, const char *stinti_label) {                 \
        name stinti_handle;                                                                                  \
        stinti_request_start(&bundle, stinti_label, STINTI_AT_PLACE, stinti_place, 0,                        \
                             STINTI_PARTS(&stinti_handle));                                                  \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_INLINE name name##_start_async(const char *stinti_label) {                                        \
        name stinti_handle;                                                                                  \
        stinti_request_start(&bundle, stinti_label, STINTI_ASYNC, NULL, 0, STINTI_PARTS(&stinti_handle));    \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_INLINE void name##_sample(name *stinti_handle) {                                                  \
        stinti_bundle_sample(&bundle, stinti_is_timer(components, count), STINTI_PARTS(stinti_handle));      \
    }                                                                                                        \
    STINTI_AT_CALL_SITE void name##_stop(name *stinti_handle) {                                              \
        stinti_bundle_stop(&bundle, stinti_is_timer(components, count), STINTI_PARTS(stinti_handle));        \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE name *stinti_scope_of_##name(name *stinti_handle, const char *stinti_label) {       \
        stinti_open_scope(&bundle, stinti_is_timer(components, count), stinti_label,                         \
                          STINTI_PARTS(stinti_handle));                                                      \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE void stinti_scope_end_of_##name(name **stinti_handle) {                             \
        stinti_close_scope(&bundle, stinti_is_timer(components, count), STINTI_PARTS(*stinti_handle));       \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE stinti_hot_scope stinti_hot_scope_of_##name(                                        \
        name *stinti_handle, const char *stinti_label, int64_t stinti_every) {                               \
        return stinti_open_hot_scope(&bundle, stinti_label, stinti_every, STINTI_PARTS(stinti_handle));      \
    }
#else
#define STINTI_BUNDLE_FUNCTIONS(name, bundle, components, count)                                             \
    STINTI_ALWAYS_INLINE name name##_start(const char *stinti_label STINTI_UNUSED) {                         \
        name stinti_handle;                                                                                  \
        __builtin_memset(&stinti_handle, 0, sizeof stinti_handle);                                           \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE name name##_start_at(stint_place stinti_place STINTI_UNUSED,                        \
                                              const char *stinti_label) {                                    \
        return name##_start(stinti_label);                                                                   \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE name name##_start_async(const char *stinti_label) {                                 \
        return name##_start(stinti_label);                                                                   \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE void name##_sample(name *stinti_handle STINTI_UNUSED) {}                            \
    STINTI_ALWAYS_INLINE void name##_stop(name *stinti_handle STINTI_UNUSED) {}
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
