/* Growth alerts: a line when resident memory has grown by more than a percentage since the last line. */
#ifndef STINTI_RUNTIME_GROWTH_H
#define STINTI_RUNTIME_GROWTH_H

#include "../components/memory.h"
#include "../format/number.h"
#include "options.h"

static struct {
    int64_t last_alert;
    uint32_t alerts; /* the background thread waits on this, and takes a checkpoint when it changes */
} stinti_growth STINTI_UNUSED;

STINTI_NEVER_INLINE void stinti_check_growth_at(int64_t resident, const char *when, const char *label) {
    int64_t threshold = stinti_option_value(STINTI_GROWTH), last = STINTI_LOAD(stinti_growth.last_alert);
    if (threshold < 0) return;
    if (resident == STINT_UNAVAILABLE) {
        stinti_warn("growth alerts need the resident size, which cannot be read here", NULL, "");
        return;
    }
    do
        if ((double)(resident - last) * 100000 <= (double)last * (double)threshold) return;
    while (!STINTI_SWAP_IF(stinti_growth.last_alert, last, resident));
    char bytes[STINTI_LINE_SIZE];
    stinti_buffer line = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put(&line, when);
    stinti_put_label_within(&line, label, STINTI_SUBJECT_WIDTH);
    stinti_put(&line, " RSS grew to ");
    stinti_put_fixed(&line, (double)resident / STINTI_MIB, 2, 8);
    stinti_put(&line, " MiB");
    stinti_say(&line);
    STINTI_ADD(stinti_growth.alerts, 1);
    stinti_os_wake(&stinti_growth.alerts);
}

STINTI_INLINE const char *stinti_name_of(stint_place place) {
    return place ? stinti_label_of(place) : "(no region)";
}

STINTI_INLINE void stinti_check_growth(const char *when, stint_place place) {
    if (STINTI_UNLIKELY(stinti_option_value(STINTI_GROWTH) >= 0))
        stinti_check_growth_at(stinti_serve_memory(STINTI_RESIDENT), when, stinti_name_of(place));
}

#endif
