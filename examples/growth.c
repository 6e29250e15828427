/* Growth alerts tell which region made the process larger, while it runs. STINT_GROWTH=50 does the same as
 * the call of stint_set, in any program. */
#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>

STINT_BUNDLE(timer, wall_clock);

enum { STEPS = 9 };

/* Keeps the optimiser from removing allocations that nothing reads. */
static char *volatile kept[STEPS + 1];

static void sub(size_t mebibytes) {
    STINT_FUNCTION(timer);
    kept[mebibytes] = malloc(mebibytes << 20);
    if (kept[mebibytes]) memset(kept[mebibytes], 1, mebibytes << 20);
}

int main(void) {
    stint_set("growth", "50");
    for (size_t step = 1; step <= STEPS; step++) sub(step);
}
