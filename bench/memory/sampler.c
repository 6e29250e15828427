/* The share of a core that the sampler takes at 10 ms, with every memory gauge open in nested regions. */
#include "../figures.h"

#include <stint/heap.h>

#include <stdio.h>
#include <unistd.h>

STINT_BUNDLE(gauges, wall_clock, page_rss, virtual_memory, peak_rss, region_peak_rss, heap_live);

enum { DEPTH = 8, SECONDS = 3 };

static int64_t other_threads_time(void) { return stint_cpu_clock.record() - stint_thread_cpu_clock.record(); }

int main(void) {
    if (stint_set("output", "none") || stint_set("sample", "10ms")) return 2;
    gauges regions[DEPTH];
    for (int i = 0; i < DEPTH; i++) regions[i] = gauges_start(i % 2 ? "odd" : "even");
    int64_t before = other_threads_time();
    sleep(SECONDS);
    double share = (double)(other_threads_time() - before) / (SECONDS * 1e7);
    for (int i = DEPTH; i--;) gauges_stop(&regions[i]);
    printf("the sampler at 10 ms takes %.2f%% of a core (target 1%%)%s\n", share, verdict(share, 1));
}
