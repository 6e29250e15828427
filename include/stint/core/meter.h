/* A meter holds what one component has measured. */
#ifndef STINTI_CORE_METER_H
#define STINTI_CORE_METER_H

#include "../base/quantity.h"

enum {
    STINTI_RUNNING = 1,
    STINTI_CUSTOM_RUNNING = 2, /* apart, because a custom component may be built on another */
    STINTI_WAS_STARTED = 4,
    STINTI_HAS_PEAK = 8,
    STINTI_NO_VALUE = 16, /* a reading was unavailable, or the region was not measured */
    STINTI_RAN_BACKWARDS = 32
};

STINTI_ALWAYS_INLINE void stinti_meter_flag(stint_meter *meter, unsigned raised, unsigned lowered) {
    meter->stinti_state = (meter->stinti_state | raised) & ~lowered;
}

STINTI_ALWAYS_INLINE void stinti_meter_note(stint_meter *meter, stint_kind kind, int64_t reading) {
    if (reading == STINT_UNAVAILABLE) {
        stinti_meter_flag(meter, STINTI_NO_VALUE, 0);
    } else if (kind == STINT_GAUGE) {
        if (reading > meter->peak || !(meter->stinti_state & STINTI_HAS_PEAK)) meter->peak = reading;
        stinti_meter_flag(meter, STINTI_HAS_PEAK, 0);
    }
}

STINTI_ALWAYS_INLINE void stinti_meter_start(stint_meter *meter, stint_kind kind, int64_t reading) {
    meter->value = reading;
    stinti_meter_flag(meter, STINTI_RUNNING | STINTI_WAS_STARTED, 0);
    stinti_meter_note(meter, kind, reading);
}

STINTI_ALWAYS_INLINE void stinti_meter_add_lap(stint_meter *meter, int64_t lap) {
    meter->value = lap;
    meter->accum = (int64_t)((uint64_t)meter->accum + (uint64_t)lap);
    meter->laps++;
    stinti_meter_flag(meter, 0, STINTI_RUNNING);
}

/* A counter that ran backwards, as a cycle counter can between processors, gives a lap of 0. */
STINTI_ALWAYS_INLINE int64_t stinti_lap_between(stint_kind kind, int64_t start, int64_t stop) {
    int64_t lap = (int64_t)((uint64_t)stop - (uint64_t)start);
    return kind == STINT_COUNTER && lap < 0 ? 0 : lap;
}

STINTI_ALWAYS_INLINE void stinti_meter_stop(stint_meter *meter, stint_kind kind, int64_t reading) {
    stinti_meter_note(meter, kind, reading);
    if (reading != STINT_UNAVAILABLE && meter->value != STINT_UNAVAILABLE) {
        if (STINTI_UNLIKELY(kind == STINT_COUNTER &&
                            stinti_lap_between(STINT_GAUGE, meter->value, reading) < 0))
            stinti_meter_flag(meter, STINTI_RAN_BACKWARDS, 0);
        stinti_meter_add_lap(meter, stinti_lap_between(kind, meter->value, reading));
    } else {
        meter->value = STINT_UNAVAILABLE;
        stinti_meter_flag(meter, 0, STINTI_RUNNING);
    }
}

STINTI_INLINE void stinti_meter_sample(stint_meter *meter, int64_t reading) {
    bool was_started = meter->stinti_state & STINTI_WAS_STARTED;
    if (reading == STINT_UNAVAILABLE && was_started) return;
    stinti_meter_note(meter, STINT_GAUGE, reading);
    if (reading == STINT_UNAVAILABLE) return;
    meter->samples++;
    if (!was_started) meter->accum = meter->value = meter->peak;
}

/* Field by field: a struct that is built apart and copied stalls the loads that follow. */
STINTI_ALWAYS_INLINE void stinti_meter_reset(stint_meter *meter, int64_t value, unsigned state) {
    meter->value = value;
    meter->accum = meter->peak = 0;
    meter->laps = meter->samples = meter->stinti_epoch = 0;
    meter->stinti_state = state;
}

/* For a region that is switched off, filtered out or inside itself. */
STINTI_ALWAYS_INLINE void stinti_leave_unmeasured(stint_meter *meters, size_t count) {
    for (size_t i = 0; i < count; i++) stinti_meter_reset(&meters[i], 0, STINTI_NO_VALUE);
}

#endif
