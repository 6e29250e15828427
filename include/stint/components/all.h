/* The built-in components. */
#ifndef STINTI_COMPONENTS_ALL_H
#define STINTI_COMPONENTS_ALL_H

#include "events.h"
#include "heap_counts.h"
#include "io.h"
#include "memory.h"
#include "region_peak.h"
#include "usage.h"
#include "wall_clock.h"

#ifdef STINTI_HAS_RUNTIME

enum {
    STINTI_WALL_ENTRY,
    STINTI_CPU_ENTRY,
    STINTI_USER_ENTRY,
    STINTI_SYSTEM_ENTRY,
    STINTI_PEAK_ENTRY = 5,
    STINTI_PAGE_ENTRY,
    STINTI_REGION_PEAK_ENTRY,
    STINTI_MAPPED_ENTRY,
    STINTI_HEAP_LIVE_ENTRY = 11
};

/* In the order of a report's columns. */
static const stint_component *const stinti_built_in[] STINTI_UNUSED = {
    &stint_wall_clock,       &stint_cpu_clock,      &stint_user_clock,         &stint_system_clock,
    &stint_thread_cpu_clock, &stint_peak_rss,       &stint_page_rss,           &stint_region_peak_rss,
    &stint_virtual_memory,   &stint_heap_allocated, &stint_heap_allocations,   &stint_heap_live,
    &stint_minor_faults,     &stint_major_faults,   &stint_voluntary_switches, &stint_involuntary_switches,
    &stint_read_chars,       &stint_written_chars,  &stint_read_bytes,         &stint_written_bytes,
    &stint_cycles,           &stint_instructions,   &stint_cache_misses,       &stint_branch_misses,
    &stint_task_clock};

#endif

#endif
