/* Memory over time, in bounded space. Each stretch of samples keeps only its extremes, so thinning by joining
 * neighbours never loses a spike. Used with the threads' lock held. */
#ifndef STINTI_RUNTIME_FEATURES_MEMORY_SERIES_H
#define STINTI_RUNTIME_FEATURES_MEMORY_SERIES_H

#include "../report/rows.h"
#include "../state/threads.h"

enum {
    STINTI_LOWEST_RESIDENT,
    STINTI_HIGHEST_RESIDENT,
    STINTI_HIGHEST_HEAP,
    STINTI_EXTREMES,
    STINTI_STRETCHES = 256
};

typedef struct {
    stinti_memory_sample extremes[STINTI_EXTREMES];
} stinti_stretch;

static struct {
    stinti_stretch *stretches;
    uint64_t samples;
    unsigned thinnings; /* a stretch has 2 to this power of samples */
} stinti_series STINTI_UNUSED;

STINTI_NEVER_INLINE void stinti_join_stretch(stinti_stretch *stretch, const stinti_stretch *later) {
    stinti_memory_sample *ours = stretch->extremes;
    const stinti_memory_sample *theirs = later->extremes;
    const bool is_beaten[] = {ours[STINTI_LOWEST_RESIDENT].resident > theirs[STINTI_LOWEST_RESIDENT].resident,
                              theirs[STINTI_HIGHEST_RESIDENT].resident >
                                  ours[STINTI_HIGHEST_RESIDENT].resident,
                              theirs[STINTI_HIGHEST_HEAP].heap_live > ours[STINTI_HIGHEST_HEAP].heap_live};
    for (int i = 0; i < STINTI_EXTREMES; i++)
        if (is_beaten[i]) ours[i] = theirs[i];
}

STINTI_LOCAL void stinti_add_to_series(stinti_memory_sample sample) {
    if (!stinti_series.stretches &&
        !(stinti_series.stretches = STINTI_NEW(&stinti_lasting, stinti_stretch, STINTI_STRETCHES)))
        return;
    stinti_stretch *stretches = stinti_series.stretches, one = {{sample, sample, sample}};
    if (stinti_series.samples >> stinti_series.thinnings == STINTI_STRETCHES) {
        for (size_t i = 0; i < STINTI_STRETCHES / 2; i++) {
            stretches[i] = stretches[2 * i];
            stinti_join_stretch(&stretches[i], &stretches[2 * i + 1]);
        }
        stinti_series.thinnings++;
    }
    uint64_t at = stinti_series.samples >> stinti_series.thinnings;
    if (at << stinti_series.thinnings == stinti_series.samples++)
        stretches[at] = one;
    else
        stinti_join_stretch(&stretches[at], &one);
}

STINTI_LOCAL void stinti_describe_series(const stinti_collection *collection) {
    stinti_rows *rows = collection->rows;
    stinti_profile *profile = rows->profile;
    if (stinti_option_value(STINTI_OPTION_SAMPLE))
        profile->run.sample_interval = stinti_option_value(STINTI_OPTION_SAMPLE);
    profile->run.samples = stinti_series.samples;
    for (uint64_t at = 0; at << stinti_series.thinnings < stinti_series.samples; at++) {
        const stinti_memory_sample *extremes = stinti_series.stretches[at].extremes, *next;
        for (int64_t after = INT64_MIN;; after = next->time) {
            next = NULL;
            for (int i = 0; i < STINTI_EXTREMES; i++)
                if (extremes[i].time > after && (!next || extremes[i].time < next->time)) next = &extremes[i];
            if (!next || stinti_max(next->resident, next->heap_live) == STINT_UNAVAILABLE) break;
            stinti_point point = {
                next->time, next->resident, next->heap_live, stinti_row_of(rows, next->place),
                0,          STINTI_ZERO};
            stinti_point *slot = STINTI_APPEND(&profile->arena, profile->series);
            if (slot) *slot = point;
        }
    }
}

STINTI_LOCAL void stinti_keep_sample(const stinti_memory_sample *sample) {
    if (!stinti_lock_threads()) return;
    stinti_add_to_series(*sample);
    stinti_unlock_threads();
}

STINTI_LOCAL void stinti_forget_series(stinti_thread *thread STINTI_UNUSED) {
    memset(&stinti_series, 0, sizeof stinti_series);
}

STINTI_LOCAL void stinti_add_memory_series(void) {
    stinti_hooks hooks = STINTI_ZERO;
    hooks.memory_sampled = stinti_keep_sample;
    hooks.collect = stinti_describe_series;
    hooks.after_fork = stinti_forget_series;
    stinti_add_feature("memory series", &hooks);
}

#endif
