/* The share of its CPU time that a thread loses to interruptions, 30 frames deep. Whole runs vary by more
 * than a profiler costs, so this reads the clock in a loop and adds up the gaps. It needs a core to itself.
 */
#include "../figures.h"

#include <stdio.h>

/* Shorter is a reading, and longer is another process's turn. */
enum { SHORTEST_GAP = 500, LONGEST_GAP = 300000, WINDOWS = 25 };

static double percent_lost(void) {
    double lost = 0, used = 0;
    for (double before = nanoseconds_by(CLOCK_MONOTONIC); used < 2e7;) {
        double now = nanoseconds_by(CLOCK_MONOTONIC), gap = now - before;
        before = now;
        if (gap > LONGEST_GAP) continue;
        used += gap;
        if (gap > SHORTEST_GAP) lost += gap;
    }
    return 100 * lost / used;
}

static double usual_percent_lost(void) {
    double percents[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) percents[i] = percent_lost();
    return median(percents, WINDOWS);
}

__attribute__((noinline)) static double descend(int frames) {
    volatile double result = frames ? descend(frames - 1) : usual_percent_lost();
    return result;
}

int main(void) { printf("%.3f\n", descend(30)); }
