/* True peaks for any number of overlapping laps, from one high-water mark that can be reset. Each start
 * resets the mark and begins an epoch; a lap's peak is the highest mark of the epochs since its own. */
#ifndef STINTI_COMPONENTS_WATERMARK_H
#define STINTI_COMPONENTS_WATERMARK_H

#include "../core/paths.h"
#include "../core/services.h"
#include "../os/lock.h"

/* The peak so far of the running laps that began after the step before it, and not after `epoch`. */
typedef struct {
    uint64_t epoch, laps;
    int64_t peak;
} stinti_step;

/* Only laps that never stop can fill the steps. Then the two closest peaks become one. */
enum { STINTI_STEP_LIMIT = 2048 };

typedef struct {
    stinti_lock lock;
    uint64_t epoch;
    bool is_running;    /* the lap that began this epoch */
    stinti_step *steps; /* their peaks fall as their epochs rise */
    size_t count;
} stinti_watermark;

/* Gives the level now, or STINT_UNAVAILABLE, and the mark since the last reset. */
typedef int64_t (*stinti_mark_reader)(bool then_reset, int64_t *mark);

STINTI_LOCAL void stinti_remove_step(stinti_watermark *watermark, size_t at) {
    memmove(&watermark->steps[at], &watermark->steps[at + 1],
            (--watermark->count - at) * sizeof(stinti_step));
}

STINTI_LOCAL void stinti_join_closest_steps(stinti_watermark *watermark) {
    stinti_step *steps = watermark->steps;
    size_t closest = 1;
    for (size_t i = 2; i < watermark->count; i++)
        if (steps[i - 1].peak - steps[i].peak < steps[closest - 1].peak - steps[closest].peak) closest = i;
    steps[closest - 1].epoch = steps[closest].epoch;
    steps[closest - 1].laps += steps[closest].laps;
    stinti_remove_step(watermark, closest);
}

STINTI_INLINE void stinti_begin_epoch(stinti_watermark *watermark, int64_t mark) {
    stinti_step step = {watermark->epoch++, watermark->is_running, mark};
    while (watermark->count && watermark->steps[watermark->count - 1].peak <= mark)
        step.laps += watermark->steps[--watermark->count].laps;
    if (watermark->count == STINTI_STEP_LIMIT) stinti_join_closest_steps(watermark);
    if (step.laps) watermark->steps[watermark->count++] = step;
    watermark->is_running = true;
}

STINTI_INLINE int64_t stinti_peak_since(stinti_watermark *watermark, uint64_t epoch, int64_t mark,
                                        bool is_stop) {
    if (is_stop && epoch == watermark->epoch) watermark->is_running = false;
    size_t at = watermark->count;
    while (at && watermark->steps[at - 1].epoch >= epoch) at--;
    if (at == watermark->count) return mark;
    mark = stinti_max(mark, watermark->steps[at].peak);
    if (is_stop && !--watermark->steps[at].laps) stinti_remove_step(watermark, at);
    return mark;
}

/* A gauge's start, stop or sample, with the peak raised to the true one. */
STINTI_INLINE void stinti_meter_watch(stint_meter *meter, stinti_action action, int64_t level, int64_t peak) {
    if (peak != STINT_UNAVAILABLE) stinti_meter_note(meter, STINT_GAUGE, peak);
    if (action == STINTI_START) stinti_meter_start(meter, STINT_GAUGE, level);
    if (action == STINTI_SAMPLE) stinti_meter_sample(meter, level);
    if (action != STINTI_STOP) return;
    stinti_meter_stop(meter, STINT_GAUGE, level);
    meter->stinti_epoch = 0;
}

/* The parent may have been in the middle of a step. Epochs go on, so that its meters find no step of ours. */
STINTI_LOCAL void stinti_watermark_after_fork(stinti_watermark *watermark) {
    watermark->lock.owner = 0;
    watermark->count = 0;
    watermark->is_running = false;
}

#endif
