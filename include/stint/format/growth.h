/* Whether what some code holds keeps growing, from its levels over the run and the ages of its blocks. */
#ifndef STINTI_FORMAT_GROWTH_H
#define STINTI_FORMAT_GROWTH_H

#include "../profile/stacks.h"

typedef enum {
    STINTI_ALLOCATED_ONCE,
    STINTI_REPLACED, /* as in a full cache or a queue */
    STINTI_STOPPED_GROWING,
    STINTI_GROWING
} stinti_growth_kind;

STINTI_LOCAL const char *stinti_name_of_growth(stinti_growth_kind kind) {
    static const char names[][9] = {"once", "steady", "levelled", "growing"};
    return names[kind];
}

typedef struct {
    stinti_growth_kind kind;
    double gain; /* since the first eighth of the run */
} stinti_heap_growth;

/* From 0 to STINTI_EIGHTHS. */
STINTI_INLINE double stinti_held_after(const int64_t *values, int eighths) {
    if (!eighths) return 0;
    return (double)
        values[eighths == STINTI_EIGHTHS ? (int)STINTI_STACK_RETAINED : STINTI_STACK_HELD_1 + eighths - 1];
}

/* Whether a rise is more than the largest fall, and then more than three standard deviations. */
STINTI_INLINE bool stinti_is_clear_rise(double rise, double fall, double variance) {
    return rise > fall && (rise - fall) * (rise - fall) > 9 * variance;
}

/* `sample` is the mean bytes between two followed blocks. */
STINTI_LOCAL stinti_heap_growth stinti_judge_growth(const int64_t *values, int64_t sample) {
    double now = stinti_held_after(values, STINTI_EIGHTHS), highest = stinti_held_after(values, 1);
    double mean = 0, fall = 0;
    stinti_heap_growth growth = {STINTI_ALLOCATED_ONCE, now - highest};
    int rises = 0;
    for (int i = 2; i <= STINTI_EIGHTHS; i++) {
        double level = stinti_held_after(values, i);
        mean += stinti_held_after(values, i - 1) / (double)STINTI_EIGHTHS;
        rises += level - highest > growth.gain / 32;
        if (highest - level > fall) fall = highest - level;
        if (level > highest) highest = level;
    }
    /* What the live blocks do not account for of the mean level was in blocks that have been freed since.
     * Only those make the sampled level wander. */
    double freed = mean - (double)values[STINTI_STACK_RETAINED_AGE];
    double variance = freed > 0 ? 2 * freed * (double)(sample - 1) : 0;
    double late = now - stinti_held_after(values, STINTI_EIGHTHS - 2);
    /* Garbage that waits for a collector rises for a while too. A buffer that doubles does so only a few
     * times. */
    bool has_turnover = freed > growth.gain / 4 && values[STINTI_STACK_RETAINED_BLOCKS] > 16;
    /* A handful of followed blocks make a few rises by chance. */
    bool is_enough = !values[STINTI_STACK_RETAINED_VARIANCE] || growth.gain > 5 * (double)sample;
    bool has_grown =
        is_enough && rises >= (has_turnover ? 6 : 3) && stinti_is_clear_rise(growth.gain, 2 * fall, variance);
    if (has_grown && late > growth.gain / 12 && stinti_is_clear_rise(late, fall, variance))
        growth.kind = STINTI_GROWING;
    else if (freed > now / 5)
        growth.kind = STINTI_REPLACED;
    else if (has_grown)
        growth.kind = STINTI_STOPPED_GROWING;
    return growth;
}

#endif
