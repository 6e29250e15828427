/* A scope in a shared library, where thread-local storage takes a call. */
#include "cases.h"

#include <stint/stint.h>

STINT_BUNDLE(timer, wall_clock);

/* Apart from the loop, so that the call cannot be made once for all laps. */
__attribute__((noinline)) static void one_lap(void) { STINT_SCOPE(timer, "library"); }

void scope_in_library(size_t laps) {
    while (laps--) one_lap();
}
