/* The overview's list of each rank's time in MPI. */
#include "writer.h"

#include <stint/mpi_calls/section.h>

#include <stdlib.h>

enum { AT_EACH_END = 4 };

static int compare_shares(const void *left, const void *right) {
    const stinti_mpi_rank *a = left, *b = right;
    if (stinti_mpi_share(a) != stinti_mpi_share(b)) return stinti_mpi_share(a) < stinti_mpi_share(b) ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void rank_by_time_in_mpi(page_writer *page) {
    const stinti_mpi_times *times = stinti_find_section(page->report.profile, &stinti_mpi_section);
    const size_t count = times ? times->ranks.count : 0;
    stinti_mpi_rank *ranks = count > 1 ? STINTI_NEW(&page->report.scratch, stinti_mpi_rank, count) : NULL;
    if (!ranks) return;
    memcpy(ranks, times->ranks.items, count * sizeof *ranks);
    qsort(ranks, count, sizeof *ranks, compare_shares);
    stinti_json_open(&page->json, NULL, '{');
    stinti_json_text(&page->json, "title", "Time in MPI, least first");
    stinti_json_open(&page->json, "culprits", '[');
    for (size_t i = 0; i < count; i++) {
        if (i >= AT_EACH_END && i + AT_EACH_END < count) continue;
        const int64_t inside = stinti_time_in_mpi(&ranks[i]);
        stinti_json_open(&page->json, NULL, '{');
        stinti_put_phrase(open_string(page, "name"), "rank $n", ranks[i].rank, 0);
        close_string(page);
        write_figure(page, "figure", (stinti_figure){inside, 0}, STINT_NANOSECONDS, false);
        write_share(page, "share", (stinti_figure){inside, 0}, ranks[i].wall);
        stinti_json_figure(&page->json, "whole", ranks[i].wall);
        stinti_json_close(&page->json, '}');
    }
    stinti_json_close(&page->json, ']');
    if (count > 2 * (size_t)AT_EACH_END)
        write_phrase(page, "note", "These are the $n at each end of $n ranks.", AT_EACH_END, (int64_t)count);
    stinti_json_close(&page->json, '}');
}
