/* Tracy's zones, through its C++ macros, which are inline. With no viewer they wait in its queue. */
#ifdef WITH_TRACY
#include <tracy/Tracy.hpp>

extern "C" {
#include "cases.h"
}

#if !defined(TRACY_ENABLE) || !defined(TRACY_ONLY_LOCALHOST) || !defined(TRACY_NO_BROADCAST)
#error \
    "build Tracy with TRACY_ENABLE, TRACY_ONLY_LOCALHOST and TRACY_NO_BROADCAST: by default it is open to the network"
#endif

extern "C" void tracy_zone(size_t laps) {
    while (laps--) {
        ZoneScopedN("zone");
    }
}

extern "C" void tracy_siblings(size_t laps) {
    while (laps--) {
        ZoneTransientN(zone, numbered_labels[laps % FEW_SIBLINGS], true);
    }
}
#endif
