/* One sample of the process's gauges, as the background thread takes it. */
#ifndef STINTI_RUNTIME_FEATURES_SAMPLER_H
#define STINTI_RUNTIME_FEATURES_SAMPLER_H

#include "../config/process.h"
#include "../measure/gauges.h"

/* Outside its regions a gauge of the program's may not be set up yet, or any more. */
STINTI_LOCAL int64_t stinti_read_gauge_if_in_use(uint32_t entry) {
    if (stinti_is_built_in(entry)) return stinti_read_gauge(entry, 0);
    stinti_share *share = stinti_find_open_share(entry);
    if (!share) return STINT_UNAVAILABLE;
    STINTI_STORE(share->is_being_read, true);
    /* An addition, unlike a load, makes sure that a later stop sees the flag. */
    int64_t reading = STINTI_ADD(share->open, 0) > 0 ? stinti_read_gauge(entry, 0) : STINT_UNAVAILABLE;
    STINTI_STORE(share->is_being_read, false);
    return reading;
}

/* The program's own gauges are read before the lock is taken, because they may take locks of their own. */
STINTI_LOCAL void stinti_take_sample(void) {
    int64_t readings[STINTI_ENTRY_LIMIT], tick = stinti_ticks();
    stinti_memory_sample sample = {stinti_os_now() - STINTI_PEEK(stinti_process.loaded),
                                   stinti_serve_reading(STINTI_ENTRY_page_rss),
                                   stinti_serve_reading(STINTI_ENTRY_heap_live), NULL};
    uint32_t count = STINTI_LOAD(stinti_registry.count);
    for (uint32_t entry = 0; entry < count; entry++) {
        bool is_wanted =
            stinti_is_bundled_gauge(entry) && stinti_registry.entries[entry].scope == STINT_PROCESS;
        bool is_resident = entry == STINTI_ENTRY_page_rss || entry == STINTI_ENTRY_region_peak_rss;
        readings[entry] = !is_wanted    ? STINT_UNAVAILABLE
                          : is_resident ? sample.resident
                                        : stinti_read_gauge_if_in_use(entry);
    }
    if (!stinti_lock_threads()) return;
    for (uint32_t entry = 0; entry < count; entry++)
        stinti_raise_everywhere(entry, readings[entry], tick, true);
    sample.place = stinti_latest_place();
    stinti_unlock_threads();
    STINTI_NOTIFY(memory_sampled, (&sample));
}

#endif
