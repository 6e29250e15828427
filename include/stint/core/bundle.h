/* A bundle is a set of components that a region measures together. */
#ifndef STINTI_CORE_BUNDLE_H
#define STINTI_CORE_BUNDLE_H

#include "component.h"
#include "each.h"
#include "timer.h"

#ifndef STINTI_DISABLED

/* `is_timer` is a constant in the functions below, so each bundle keeps only its own half of them. */
STINTI_ALWAYS_INLINE bool stinti_is_timer(const stint_component *const *components, size_t count) {
    return count == 1 && components[0]->unit == STINTI_TICKS;
}

STINTI_ALWAYS_INLINE void stinti_request_start(stinti_bundle *bundle, const char *label, stinti_manner manner,
                                               stint_place place, int64_t every, stinti_lap *lap,
                                               stint_meter *meters) {
    stinti_request request = {bundle, label, manner, place, every};
    stinti_runtime()->start(&request, lap, meters);
}

STINTI_ALWAYS_INLINE void stinti_bundle_start(stinti_bundle *bundle, bool is_timer, size_t count,
                                              const char *label, stinti_lap *lap, stint_meter *meters) {
    stinti_thread *thread = stinti_this_thread;
    if (is_timer) {
        int64_t now = stinti_timer_start(thread, bundle, label, lap);
        stint_meter running = {now, 0, 0, 0, 0, STINTI_RUNNING | STINTI_WAS_STARTED, 0};
        *meters = lap->state == STINTI_MEASURED ? running : stinti_unmeasured();
    } else if (stinti_is_off(thread)) {
        *lap = stinti_ignored_lap();
        for (size_t i = 0; i < count; i++) meters[i] = stinti_unmeasured();
    } else {
        stinti_request_start(bundle, label, STINTI_HERE, NULL, 0, lap, meters);
    }
}

STINTI_ALWAYS_INLINE void stinti_bundle_stop(stinti_bundle *bundle, bool is_timer, stinti_lap *lap,
                                             stint_meter *meters) {
    if (is_timer && STINTI_LIKELY(lap->state == STINTI_MEASURED)) {
        int64_t now = stinti_ticks();
        if (stinti_timer_stop(stinti_this_thread, lap, meters->value, now))
            stinti_meter_add_lap(meters, stinti_lap_between(STINT_COUNTER, meters->value, now));
    } else if (!stinti_stop_unmeasured(stinti_this_thread, lap)) {
        stinti_runtime()->stop(bundle, lap, meters);
    }
}

/* Nobody can see a scope's meters, so those of a lap that is not measured are left unset. */
STINTI_ALWAYS_INLINE void stinti_bundle_every(stinti_bundle *bundle, const char *label, int64_t every,
                                              stinti_lap *lap, stint_meter *meters) {
    stinti_thread *thread = stinti_this_thread;
    stinti_node *node = stinti_expected(thread, bundle, label);
    if (STINTI_LIKELY(node && node->laps_to_skip))
        *lap = stinti_skip(thread, node);
    else if (stinti_is_off(thread))
        *lap = stinti_ignored_lap();
    else
        stinti_request_start(bundle, label, STINTI_EVERY, NULL, every, lap, meters);
}

#endif

#define STINTI_METER_FIELD(label) stint_meter label;
#define STINTI_COMPONENT_ADDRESS(label) &stint_component_##label,
/* The meters come first in a handle, and the runtime takes them as an array. */
#define STINTI_METERS(handle) ((stint_meter *)(void *)(handle))

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a type */
#define STINT_BUNDLE(name, ...)                                                                              \
    STINTI_STATIC_ASSERT(STINTI_COUNT(__VA_ARGS__) <= 16, "a bundle takes at most 16 components");           \
    typedef struct {                                                                                         \
        STINTI_EACH(STINTI_METER_FIELD, __VA_ARGS__)                                                         \
        stinti_lap stinti_its_lap;                                                                           \
    } name;                                                                                                  \
    static const stint_component *const stinti_components_of_##name[] STINTI_UNUSED = {                      \
        STINTI_EACH(STINTI_COMPONENT_ADDRESS, __VA_ARGS__)};                                                 \
    STINTI_BUNDLE_FUNCTIONS(name, stinti_bundle_of_##name, stinti_components_of_##name,                      \
                            STINTI_COUNT(__VA_ARGS__))                                                       \
    struct stinti_takes_a_semicolon

#ifndef STINTI_DISABLED
#define STINTI_BUNDLE_FUNCTIONS(name, bundle, components, count)                                             \
    static stinti_bundle bundle STINTI_UNUSED = {NULL, &stinti_this_module, #name, components, count};       \
    STINTI_INLINE name name##_start(const char *stinti_label) {                                              \
        name stinti_handle;                                                                                  \
        stinti_bundle_start(&bundle, stinti_is_timer(components, count), count, stinti_label,                \
                            &stinti_handle.stinti_its_lap, STINTI_METERS(&stinti_handle));                   \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_INLINE name name##_start_at(stint_place stinti_place, const char *stinti_label) {                 \
        name stinti_handle;                                                                                  \
        stinti_request_start(&bundle, stinti_label, STINTI_AT_PLACE, stinti_place, 0,                        \
                             &stinti_handle.stinti_its_lap, STINTI_METERS(&stinti_handle));                  \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_INLINE name name##_start_async(const char *stinti_label) {                                        \
        name stinti_handle;                                                                                  \
        stinti_request_start(&bundle, stinti_label, STINTI_ASYNC, NULL, 0, &stinti_handle.stinti_its_lap,    \
                             STINTI_METERS(&stinti_handle));                                                 \
        return stinti_handle;                                                                                \
    }                                                                                                        \
    STINTI_INLINE void name##_sample(name *stinti_handle) {                                                  \
        if (stinti_handle->stinti_its_lap.state != STINTI_IGNORED)                                           \
            stinti_runtime()->sample(&bundle, &stinti_handle->stinti_its_lap, STINTI_METERS(stinti_handle)); \
    }                                                                                                        \
    STINTI_INLINE void name##_stop(name *stinti_handle) {                                                    \
        stinti_bundle_stop(&bundle, stinti_is_timer(components, count), &stinti_handle->stinti_its_lap,      \
                           STINTI_METERS(stinti_handle));                                                    \
    }                                                                                                        \
    STINTI_ALWAYS_INLINE void stinti_every_of_##name(name *stinti_handle, const char *stinti_label,          \
                                                     int64_t stinti_every) {                                 \
        stinti_bundle_every(&bundle, stinti_label, stinti_every, &stinti_handle->stinti_its_lap,             \
                            STINTI_METERS(stinti_handle));                                                   \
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
