/* A reading that is unavailable must not turn into a number under -ffast-math. */
#include <stint/stint.h>

#include <stdio.h>

static int64_t read_nothing(void) { return STINT_UNAVAILABLE; }

STINT_COMPONENT(nothing, STINT_COUNTER, STINT_THREAD, STINT_EVENTS, read_nothing, "Never available");
STINT_BUNDLE(perf, nothing);

int main(void) {
    perf lap = perf_start("lap");
    perf_stop(&lap);
    printf("%f\n", stint_component_nothing.get(&lap.nothing));
}
