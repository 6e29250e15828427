/* The public types, in plain ISO C: a build that measures nothing has them too. */
#ifndef STINTI_BASE_TYPES_H
#define STINTI_BASE_TYPES_H

#include "compiler.h"

/* Stands for any reading or figure that could not be had. It is below every real one. */
#define STINT_UNAVAILABLE INT64_MIN

typedef enum { STINT_COUNTER, STINT_GAUGE } stint_kind;
typedef enum { STINT_THREAD, STINT_PROCESS } stint_scope;
/* Ticks belong to wall_clock and become nanoseconds before they reach a profile. */
typedef enum { STINT_NANOSECONDS, STINT_BYTES, STINT_EVENTS, STINTI_TICKS } stint_unit;

/* A region's name within the process. NULL is the top of the tree. */
typedef const struct stinti_path *stint_place;

typedef struct stint_meter {
    int64_t value, accum, peak;
    uint64_t laps, samples;
    uint64_t stinti_state;
    uint64_t stinti_epoch; /* where a peak that needs no sampling is counted from */
} stint_meter;

/* clang-format off */
#define STINT_METER_INIT {0, 0, 0, 0, 0, 0, 0}
/* clang-format on */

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

/* NaN where there is no such figure. */
typedef struct {
    uint64_t count;
    double sum, self, min, mean, max, last, p50, p99, peak;
} stint_stats;

STINTI_ALWAYS_INLINE double stinti_nan(void) {
    uint64_t bits = UINT64_C(0x7ff8000000000000);
    double value = 0;
#if defined(__GNUC__) && __FINITE_MATH_ONLY__
    __asm__("" : "+r"(bits)); /* -ffast-math lets the compiler do anything with a NaN that it can see */
#endif
#ifdef __GNUC__
    __builtin_memcpy(&value, &bits, sizeof value);
#else
    for (size_t i = 0; i < sizeof value; i++) ((unsigned char *)&value)[i] = ((unsigned char *)&bits)[i];
#endif
    return value;
}

STINTI_ALWAYS_INLINE void stinti_blank_stats(stint_stats *stats) {
    stats->count = 0;
    stats->sum = stats->self = stats->min = stats->mean = stats->max = stinti_nan();
    stats->last = stats->p50 = stats->p99 = stats->peak = stinti_nan();
}

#endif
