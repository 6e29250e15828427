/* Uses every public name of stint.h, as C or C++, after other system headers. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <stint/stint.h>

static int64_t queue_length;
static int64_t read_queue(void) { return queue_length; }
static void note_queue(stint_meter *meter) { meter->peak = meter->value = queue_length; }

STINT_COMPONENT(queue_depth, STINT_GAUGE, STINT_PROCESS, STINT_EVENTS, read_queue, "Jobs waiting");
STINT_COMPONENT_CUSTOM(queue_end, STINT_GAUGE, STINT_THREAD, STINT_BYTES, read_queue, note_queue, note_queue,
                       note_queue, "Custom");

STINT_BUNDLE(timer, wall_clock);
STINT_BUNDLE(widest, wall_clock, cpu_clock, user_clock, system_clock, thread_cpu_clock, page_rss,
             virtual_memory, peak_rss, region_peak_rss, minor_faults, major_faults, voluntary_switches,
             involuntary_switches, read_chars, queue_depth, queue_end);
STINT_BUNDLE(never_used, written_chars, read_bytes, written_bytes, heap_allocated, heap_allocations,
             heap_live, cycles, instructions, cache_misses, branch_misses, task_clock);

static const char *next_label(void) {
    puts("a label was evaluated");
    return "computed";
}

static void step(stint_place place) {
    STINT_FUNCTION(timer);
    STINT_SCOPE(widest, next_label());
    STINT_SCOPE_AT(timer, place, "placed");
    STINT_SCOPE_EVERY(timer, "hot", 64);
    STINT_SCOPE_ASYNC(timer, "beside");
    stint_value("residual", 1e-9);
    stint_begin(next_label());
    stint_sample();
    stint_sample_every(0.1);
    stint_end(next_label());
#ifdef __cplusplus
    throw 0;
#endif
}

static void discard(void *context, const char *bytes, size_t size) { (void)context, (void)bytes, (void)size; }

int main(void) {
    stint_meter meter = STINT_METER_INIT;
    stint_reset();
    stint_page_rss.start(&meter);
    widest run = widest_start("main");
    timer request = timer_start_async("request"), placed = timer_start_at(stint_place_of(&request), "task");
    timer_sample(&placed);
    timer_stop(&placed);
#ifdef __cplusplus
    try {
        step(stint_here());
    } catch (int) {
        STINT_SCOPE(timer, "caught");
    }
#else
    step(stint_here());
    { STINT_SCOPE(timer, "caught"); }
#endif
    stint_mark();
    timer_stop(&request);
    widest_sample(&run);
    widest_stop(&run);
    stint_page_rss.stop(&meter);
    printf("%g %g\n", stint_wall_clock.get(&run.wall_clock), stint_page_rss.get_peak(&meter));
    return !stint_query("none", "wall_clock", NULL) || stint_write_to(discard, NULL, "text") ||
           stint_set("view", "tree") || stint_write("none") || stint_component_queue_depth.record() > 0;
}
