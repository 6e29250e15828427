/* Uses each public name, and no header of libc. */
#include <stint/stint.h>

static int64_t read_depth(void) { return 1; }
STINT_COMPONENT(depth, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_depth, "Depth");
STINT_BUNDLE(perf, wall_clock, cpu_clock, page_rss, region_peak_rss, read_chars, heap_live, cycles, depth);

double use_whole_interface(void) {
    stint_meter meter = STINT_METER_INIT;
    stint_page_rss.start(&meter);
    stint_page_rss.stop(&meter);
    STINT_FUNCTION(perf);
    STINT_SCOPE_AT(perf, stint_here(), "a label");
    STINT_SCOPE_EVERY(perf, "a label", 10);
    perf request = perf_start_async("a label");
    perf_sample(&request);
    perf_stop(&request);
    stint_begin("a label");
    stint_sample();
    stint_sample_every(0.1);
    stint_end("a label");
    stint_mark();
    return stint_set("view", "flat") + stint_write("stdout") + stint_page_rss.get(&meter);
}
