/* What the library's own components are. The command does not link the runtime, which has their list. */
#ifndef STINT_COMMON_BUILT_IN_H
#define STINT_COMMON_BUILT_IN_H

#include <stint/profile/profile.h>

/* False if the library has no component of that label. */
static inline bool describe_built_in(const char *label, stinti_column *column) {
    static const struct {
        stint_kind kind;
        stint_scope scope;
        stint_unit unit;
        const char *labels[10];
    } groups[] = {
        {STINT_COUNTER, STINT_THREAD, STINT_NANOSECONDS, {"wall_clock", "thread_cpu_clock", "task_clock"}},
        {STINT_COUNTER, STINT_PROCESS, STINT_NANOSECONDS, {"cpu_clock", "user_clock", "system_clock"}},
        {STINT_GAUGE,
         STINT_PROCESS,
         STINT_BYTES,
         {"peak_rss", "page_rss", "region_peak_rss", "virtual_memory", "heap_live"}},
        {STINT_COUNTER,
         STINT_THREAD,
         STINT_BYTES,
         {"heap_allocated", "read_chars", "written_chars", "read_bytes", "written_bytes"}},
        {STINT_COUNTER,
         STINT_THREAD,
         STINT_EVENTS,
         {"heap_allocations", "minor_faults", "major_faults", "voluntary_switches", "involuntary_switches",
          "cycles", "instructions", "cache_misses", "branch_misses"}}};
    for (size_t i = 0; i < STINTI_COUNT_OF(groups); i++) {
        for (const char *const *known = groups[i].labels; *known; known++) {
            if (strcmp(*known, label) != 0) continue;
            *column = (stinti_column){.label = *known,
                                      .kind = groups[i].kind,
                                      .scope = groups[i].scope,
                                      .unit = groups[i].unit,
                                      .available = true,
                                      .total = STINT_UNAVAILABLE};
            return true;
        }
    }
    return false;
}

#endif
