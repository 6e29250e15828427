/* A component is something to measure: a way to take a reading, and what the reading means. */
#ifndef STINTI_CORE_COMPONENT_H
#define STINTI_CORE_COMPONENT_H

#include "meter.h"
#include "module.h"

typedef struct stint_component {
    const char *label, *description;
    stint_kind kind;
    stint_scope scope;
    stint_unit unit;
    int64_t (*record)(void);
    void (*start)(stint_meter *);
    void (*stop)(stint_meter *);
    void (*sample)(stint_meter *);
    double (*get)(const stint_meter *);
    double (*get_display)(const stint_meter *);
    double (*get_peak)(const stint_meter *);
} stint_component;

/* In seconds, MiB or events. */
STINTI_INLINE double stinti_display(const stint_meter *meter, int64_t raw, stint_unit unit) {
    if (meter->stinti_state & STINTI_NO_VALUE || meter->value == STINT_UNAVAILABLE) return __builtin_nan("");
    if (unit == STINTI_TICKS) return raw ? (double)raw * stinti_runtime()->tick_length(raw) / 1e9 : 0;
    return (double)raw / (unit == STINT_NANOSECONDS ? 1e9 : unit == STINT_BYTES ? STINTI_MIB : 1);
}

STINTI_INLINE void stinti_custom_start(stint_meter *meter, void (*start)(stint_meter *)) {
    start(meter);
    stinti_meter_flag(meter, STINTI_CUSTOM_RUNNING, 0);
}

STINTI_INLINE void stinti_custom_stop(stint_meter *meter, void (*stop)(stint_meter *)) {
    if (!(meter->stinti_state & STINTI_CUSTOM_RUNNING)) return;
    stop(meter);
    stinti_meter_flag(meter, 0, STINTI_CUSTOM_RUNNING);
}

/* Each macro pastes or quotes `label` itself: passed on, a label that is also a macro would be expanded. */
/* clang-format off */
#define STINT_COMPONENT(label, kind, scope, unit, record, description)                                       \
    STINTI_INLINE void stinti_start_of_##label(stint_meter *stinti_meter) {                                  \
        stinti_meter_start(stinti_meter, kind, (record)());                                                  \
    }                                                                                                        \
    STINTI_INLINE void stinti_stop_of_##label(stint_meter *stinti_meter) {                                   \
        if (stinti_meter->stinti_state & STINTI_RUNNING) stinti_meter_stop(stinti_meter, kind, (record)());  \
    }                                                                                                        \
    STINTI_INLINE void stinti_sample_of_##label(stint_meter *stinti_meter) {                                 \
        if ((kind) == STINT_GAUGE) stinti_meter_sample(stinti_meter, (record)());                            \
    }                                                                                                        \
    STINTI_DEFINE(stint_component_##label, _of_##label, #label, kind, scope, unit, record, description)

#define STINT_COMPONENT_CUSTOM(label, kind, scope, unit, record, start, stop, sample, description)           \
    STINTI_INLINE void stinti_start_of_##label(stint_meter *stinti_meter) {                                  \
        stinti_custom_start(stinti_meter, start);                                                            \
    }                                                                                                        \
    STINTI_INLINE void stinti_stop_of_##label(stint_meter *stinti_meter) {                                   \
        stinti_custom_stop(stinti_meter, stop);                                                              \
    }                                                                                                        \
    STINTI_INLINE void stinti_sample_of_##label(stint_meter *stinti_meter) { (sample)(stinti_meter); }       \
    STINTI_DEFINE(stint_component_##label, _of_##label, #label, kind, scope, unit, record, description)

#ifndef STINTI_DISABLED
#define STINTI_DEFINE(name, suffix, label, kind, scope, unit, record, description)                           \
    STINTI_INLINE double stinti_get##suffix(const stint_meter *stinti_meter) {                               \
        return stinti_display(stinti_meter, stinti_meter->accum, unit);                                      \
    }                                                                                                        \
    STINTI_INLINE double stinti_peak##suffix(const stint_meter *stinti_meter) {                              \
        return stinti_display(stinti_meter, stinti_meter->peak, unit);                                       \
    }                                                                                                        \
    static const stint_component name STINTI_UNUSED = {                                                      \
        label, description, kind, scope, unit, record, stinti_start##suffix, stinti_stop##suffix,            \
        stinti_sample##suffix, stinti_get##suffix, stinti_get##suffix, stinti_peak##suffix};                 \
    STINTI_ANNOUNCE(name, suffix)
#else
STINTI_ALWAYS_INLINE int64_t stinti_no_reading(void) { return STINT_UNAVAILABLE; }
STINTI_ALWAYS_INLINE void stinti_no_action(stint_meter *meter STINTI_UNUSED) {}
STINTI_ALWAYS_INLINE double stinti_no_value(const stint_meter *meter STINTI_UNUSED) { return __builtin_nan(""); }
#define STINTI_DEFINE(name, suffix, label, kind, scope, unit, record, description)                           \
    STINTI_INLINE int64_t stinti_record##suffix(void) { return (record)(); }                                 \
    static const stint_component name STINTI_UNUSED = {                                                      \
        label, description, kind, scope, unit, stinti_no_reading, stinti_no_action, stinti_no_action,        \
        stinti_no_action, stinti_no_value, stinti_no_value, stinti_no_value}
#endif
/* clang-format on */

/* The runtime knows the built-in components already. stint.h redefines this for the program's own. */
#define STINTI_ANNOUNCE(name, suffix) struct stinti_takes_a_semicolon

#endif
