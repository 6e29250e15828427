/* Notes a solver's residual, and follows the depth of its queue of work. */
#include <stint/stint.h>

static int64_t waiting = 16;
static int64_t read_waiting(void) { return waiting; }

STINT_COMPONENT(queue, STINT_GAUGE, STINT_THREAD, STINT_EVENTS, read_waiting, "Blocks that wait");
STINT_BUNDLE(perf, wall_clock, queue);

int main(void) {
    STINT_SCOPE(perf, "solve");
    double root = 1000, residual = 1;
    while (residual > 1e-9) {
        STINT_SCOPE(perf, "iteration");
        root = (root + 2 / root) / 2;
        residual = root * root - 2;
        stint_value("residual", residual);
        waiting--;
    }
}
