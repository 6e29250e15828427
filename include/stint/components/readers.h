/* The code of the built-in components, which only the runtime compiles.  */
#ifndef STINTI_COMPONENTS_READERS_H
#define STINTI_COMPONENTS_READERS_H

#include "edge.h"
#include "events.h"
#include "io.h"
#include "memory.h"
#include "region_peak.h"
#include "supplied.h"
#include "table.h"
#include "usage.h"
#include "wall_clock.h"

typedef struct {
    stinti_definition definition; /* without a `record` */
    int64_t (*read)(stinti_sources *sources);
    unsigned shared_readings;
} stinti_built_in_component;

#define STINTI_BUILT_IN_ROW(label, kind, scope, unit, shared, own_actions, description) \
    {{#label, description, kind, scope, unit, NULL, own_actions}, stinti_read_##label, shared},

static const stinti_built_in_component stinti_built_in[] STINTI_UNUSED = {
    STINTI_EACH_BUILT_IN(STINTI_BUILT_IN_ROW)};

#endif
