/* Uses every public macro, and is itself clean under any warning, as C or C++. */
#include <stint/stint.h>

static int64_t read_queue(void) { return 1; }
static void note_queue(stint_meter *meter) { meter->peak = 1; }

STINT_COMPONENT(queue_depth, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_queue, "Jobs waiting");
STINT_COMPONENT_CUSTOM(queue_end, STINT_GAUGE, STINT_THREAD, STINT_BYTES, read_queue, note_queue, note_queue,
                       note_queue, "Custom");
STINT_BUNDLE(timer, wall_clock);
STINT_BUNDLE(perf, wall_clock, page_rss, queue_depth, queue_end);
STINT_BUNDLE(never_used, cycles);

int step(int count);
int step(int count) {
    STINT_FUNCTION(timer);
    stint_meter meter = STINT_METER_INIT;
    perf run = perf_start("run");
    STINT_SCOPE(perf, "among the declarations");
    int after = count + 1;
    stint_page_rss.start(&meter);
    {
        STINT_SCOPE_AT(timer, stint_place_of(&run), "placed");
        STINT_SCOPE_EVERY(timer, "hot", 64);
        STINT_SCOPE_ASYNC(perf, "beside");
        int last = after;
        stint_value("residual", last);
    }
    stint_begin("begun");
    stint_end("begun");
    perf_stop(&run);
#ifdef __cplusplus
    stint::scope<perf> handle("handle");
    handle.stop();
#endif
    return stint_page_rss.record() == STINT_UNAVAILABLE;
}
