/* The processes for people: the total, the culprits, the right -j, and how far to trust them. */
#include "../common/cells.h"
#include "jobs_text.h"
#include "tables.h"

#include <stint/format/number.h>

static void put_largest_processes(stinti_buffer *out, const struct stinti_processes *processes) {
    ranking top = {0};
    for (size_t i = 0; i < processes->list.count; i++)
        offer_to_ranking(&top, i, processes->list.items[i].peak_rss);
    drop_trifles(&top);
    put_table_heading(out, "Largest processes", (const char *[]){"peak", "cpu", "start", "end", NULL});
    for (size_t i = 0; i < top.count; i++) {
        const process_record *process = &processes->list.items[top.items[i]];
        put_row_name(out, process->name);
        put_row_figure(out, process->peak_rss, STINT_BYTES, process->exact);
        put_row_figure(out, process->cpu, STINT_NANOSECONDS, process->exact);
        put_row_figure(out, process->start, STINT_NANOSECONDS, true);
        put_row_figure(out, process->end, STINT_NANOSECONDS, process->exact || process->parent == NO_PROCESS);
        stinti_put_char(out, '\n');
    }
    put_rows_left(out, top.offered, top.count);
}

static void put_concurrent_peak(stinti_buffer *out, const struct stinti_processes *processes) {
    bool has_shares = processes->watch.runs == 1;
    stinti_put_phrase(out, "\nConcurrent peak: $b summed RSS", processes->peak.rss, 0);
    if (processes->peak.time != STINT_UNAVAILABLE)
        stinti_put_phrase(out, " at $t", processes->peak.time, 0);
    else if (was_watched(processes))
        stinti_put(out, " or more, between two polls");
    stinti_put_phrase(out,
                      processes->peak.pss == STINT_UNAVAILABLE        ? "; PSS was not read\n"
                      : processes->peak.pss_time == STINT_UNAVAILABLE ? "; about $b PSS\n"
                                                                      : "; about $b PSS at $t\n",
                      processes->peak.pss, processes->peak.pss_time);
    ranking top = {0};
    for (size_t i = 0; i < processes->list.count; i++) {
        const process_record *process = &processes->list.items[i];
        if (is_alive_at_peak(processes, process))
            offer_to_ranking(&top, i, has_shares ? process->rss_at_peak : process->peak_rss);
    }
    drop_trifles(&top);
    if (top.count)
        put_table_heading(out, "Alive at the peak",
                          (const char *[]){has_shares ? "then" : "own peak", "pid", NULL});
    for (size_t i = 0; i < top.count; i++) {
        const process_record *process = &processes->list.items[top.items[i]];
        char bytes[24];
        stinti_buffer pid = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
        stinti_put_phrase(&pid, "$n", process->pid, 0);
        put_row_name(out, process->name);
        put_row_figure(out, top.weights[i], STINT_BYTES, has_shares || process->exact);
        put_cell(out, stinti_buffer_text(&pid), FIGURE_WIDTH);
        stinti_put_char(out, '\n');
    }
    put_rows_left(out, top.offered, top.count);
}

static void put_caveats(stinti_buffer *out, const struct stinti_processes *processes) {
    int64_t exact = 0, running = 0, cpu = 0, count = (int64_t)processes->list.count;
    for (const process_record *process = processes->list.items; process < processes->list.items + count;
         process++) {
        exact += process->exact;
        running += process->running;
        cpu = stinti_saturating_add(cpu, stinti_max(process->cpu, 0));
    }
    int64_t unseen = processes->watch.unseen_cpu;
    if (exact < count)
        stinti_put_phrase(
            out, "$n of $n processes were measured as they ended; >= marks the last poll of another.\n",
            exact, count);
    if (processes->watch.method != WATCH_TRACE || exact + running < count)
        stinti_put_phrase(out, "A process that lived for less than $t can have been missed.\n",
                          processes->watch.longest_gap, 0);
    if (unseen > 0) {
        stinti_put_phrase(out, "$t of CPU time (", unseen, 0);
        stinti_put_share(out, unseen, stinti_saturating_add(cpu, unseen));
        stinti_put(out, ") was not seen in any listed process.\n");
    }
    if (processes->jobs.unseen)
        stinti_put(out, "The kernel saw a higher peak than polling did, but not whose.\n");
    if (processes->watch.refused)
        stinti_put_phrase(out, "The kernel refused to let stint trace $n of the processes.\n",
                          (int64_t)processes->watch.refused, 0);
    if (processes->watch.unreadable)
        stinti_put_phrase(
            out,
            "$n of the processes could not be read in full: each counts with its RSS as its PSS, "
            "or not at all.\n",
            (int64_t)processes->watch.unreadable, 0);
    if (running)
        stinti_put_phrase(out, "$n of the processes outlived the command, and stint did not wait.\n", running,
                          0);
    if (processes->watch.method != WATCH_TRACE && (processes->jobs.unseen || unseen > cpu / 20))
        stinti_put(out,
                   "--watch trace sees every process; 'stint run --help' has another way for compilers.\n");
}

static void put_method(stinti_buffer *out, const struct stinti_processes *processes, int64_t sum_interval) {
    static const char *const methods[] = {
        [WATCH_AUTO] = "Watched by polling about every $t, and by tracing the exits of compilers.\n",
        [WATCH_POLL] = "Watched by polling about every $t.\n",
        [WATCH_TRACE] = "Watched by tracing every fork and exit.\n",
        [WATCH_MIXED] = "Watched in different ways, polling about every $t or more often.\n"};
    stinti_put_char(out, '\n');
    if (processes->watch.runs > 1)
        stinti_put_phrase(out, "$n runs, lined up by the time of day.\n", (int64_t)processes->watch.runs, 0);
    stinti_put_phrase(out, methods[processes->watch.method], processes->watch.interval, 0);
    if (sum_interval > 0)
        stinti_put_phrase(out, "The concurrent peak is the highest of sums taken about every $t.\n",
                          sum_interval, 0);
    put_caveats(out, processes);
}

void put_processes_text(stinti_buffer *out, const stinti_profile *profile) {
    const struct stinti_processes *processes = processes_in(profile);
    if (!processes || !processes->list.count) return;
    bool was_asked = processes->jobs.asked || processes->jobs.memory_source == LIMIT_OPTION;
    bool alone = is_lone_process(processes);
    put_job_times(out, processes);
    if (!alone) {
        put_largest_processes(out, processes);
        put_concurrent_peak(out, processes);
    }
    if (processes->jobs.claims.count > (was_asked ? 0 : 1)) put_job_memory(out, processes);
    if (!was_watched(processes)) return;
    if (!alone)
        put_method(out, processes, profile->run.sample_interval);
    else if (processes->list.items[0].exact)
        stinti_put(out, "\nOne process, measured by the kernel as it ended.\n");
    else
        stinti_put(out,
                   "\nOne process, too small for the kernel to tell its peak from what it inherited from\n"
                   "stint. --watch trace measures it.\n");
}
