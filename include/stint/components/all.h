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
static const stinti_definition *const stinti_built_in[] STINTI_UNUSED = {
    &stinti_component_called_wall_clock,
    &stinti_component_called_cpu_clock,
    &stinti_component_called_user_clock,
    &stinti_component_called_system_clock,
    &stinti_component_called_thread_cpu_clock,
    &stinti_component_called_peak_rss,
    &stinti_component_called_page_rss,
    &stinti_component_called_region_peak_rss,
    &stinti_component_called_virtual_memory,
    &stinti_component_called_heap_allocated,
    &stinti_component_called_heap_allocations,
    &stinti_component_called_heap_live,
    &stinti_component_called_minor_faults,
    &stinti_component_called_major_faults,
    &stinti_component_called_voluntary_switches,
    &stinti_component_called_involuntary_switches,
    &stinti_component_called_read_chars,
    &stinti_component_called_written_chars,
    &stinti_component_called_read_bytes,
    &stinti_component_called_written_bytes,
    &stinti_component_called_cycles,
    &stinti_component_called_instructions,
    &stinti_component_called_cache_misses,
    &stinti_component_called_branch_misses,
    &stinti_component_called_task_clock};

/* A reading that follows from those that stinti_begin_edge took, or STINT_UNAVAILABLE. */
STINTI_ALWAYS_INLINE int64_t stinti_reading_at_edge(const stinti_sources *sources, uint32_t entry) {
    const stinti_os_usage *usage = &sources->usage[STINT_PROCESS];
    bool has_usage = sources->edge & STINTI_HAS_PROCESS_USAGE, has_sizes = sources->edge & STINTI_HAS_SIZES;
    if (entry == STINTI_CPU_ENTRY && has_usage) return usage->user + usage->system;
    if (entry == STINTI_PAGE_ENTRY && has_sizes) return sources->sizes.resident;
    if (entry == STINTI_PEAK_ENTRY && has_usage && has_sizes) return stinti_peak_given(usage);
    return STINT_UNAVAILABLE;
}

#endif

#endif
