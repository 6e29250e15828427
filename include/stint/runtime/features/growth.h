/* Growth alerts: a line when resident memory has grown by more than a percentage since the last line. */
#ifndef STINTI_RUNTIME_FEATURES_GROWTH_H
#define STINTI_RUNTIME_FEATURES_GROWTH_H

#include "background.h"

static int64_t stinti_last_alert STINTI_UNUSED;

STINTI_NEVER_INLINE void stinti_check_growth_at(int64_t resident, const char *when, stint_place place) {
    int64_t threshold = stinti_option_value(STINTI_OPTION_GROWTH), last = STINTI_LOAD(stinti_last_alert);
    if (threshold < 0) return;
    if (resident == STINT_UNAVAILABLE) {
        stinti_warn("growth alerts need the resident size, which cannot be read here", NULL, "");
        return;
    }
    do
        if ((double)(resident - last) * 100000 <= (double)last * (double)threshold) return;
    while (!STINTI_SWAP_IF(stinti_last_alert, last, resident));
    char bytes[STINTI_LINE_SIZE];
    stinti_buffer line = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put(&line, when);
    stinti_put_label_within(&line, place ? stinti_label_of(place) : "(no region)", STINTI_SUBJECT_WIDTH);
    stinti_put(&line, " RSS grew to ");
    stinti_put_fixed(&line, (double)resident / STINTI_MIB, 2, 8);
    stinti_put(&line, " MiB");
    stinti_say(&line);
    stinti_request_checkpoint();
}

STINTI_LOCAL bool stinti_watches_growth(void) { return stinti_option_value(STINTI_OPTION_GROWTH) >= 0; }

STINTI_LOCAL void stinti_check_growth(const char *when, stint_place place) {
    if (stinti_watches_growth())
        stinti_check_growth_at(stinti_serve_reading(STINTI_ENTRY_page_rss), when, place);
}

STINTI_LOCAL void stinti_growth_at_start(stinti_thread *thread STINTI_UNUSED, stint_place path) {
    stinti_check_growth("Begin ", path);
}

STINTI_LOCAL void stinti_growth_inside(stinti_thread *thread STINTI_UNUSED, stint_place path) {
    stinti_check_growth("Inside ", path);
}

STINTI_LOCAL void stinti_growth_at_stop(stinti_thread *thread STINTI_UNUSED, const stinti_ended_lap *lap) {
    stinti_check_growth("End ", lap->path);
}

STINTI_LOCAL void stinti_growth_in_sample(const stinti_memory_sample *sample) {
    stinti_check_growth_at(sample->resident, "Inside ", sample->place);
}

STINTI_LOCAL void stinti_forget_growth(stinti_thread *thread STINTI_UNUSED) { stinti_last_alert = 0; }

STINTI_LOCAL void stinti_add_growth(void) {
    stinti_hooks hooks = STINTI_ZERO;
    hooks.watches_laps = stinti_watches_growth;
    hooks.started = stinti_growth_at_start;
    hooks.sampled = stinti_growth_inside;
    hooks.stopped = stinti_growth_at_stop;
    hooks.memory_sampled = stinti_growth_in_sample;
    hooks.after_fork = stinti_forget_growth;
    stinti_add_feature("growth", &hooks);
}

#endif
