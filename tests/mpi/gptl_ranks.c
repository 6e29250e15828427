/* <gptlmpi.h> on real MPI. */
#include "launch.h"

#include <gptlmpi.h>

static void summarised(void) {
    int rank, count = 0;
    CHECK_EQUAL(GPTLinitialize(), 0);
    CHECK_EQUAL(GPTLpr_summary(MPI_COMM_WORLD), -1);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK_EQUAL(GPTLstartstop_val("solve", rank == 1 ? 3 : 1), 0);
    for (int i = 0; rank && i < 64; i++) CHECK_EQUAL(GPTLstartstop_val(format_text("part %d", i), rank), 0);
    CHECK_EQUAL(GPTLbarrier(MPI_COMM_WORLD, "wait"), 0);
    CHECK(!GPTLget_count("wait", -1, &count) && count == 1);
    CHECK_EQUAL(GPTLpr(rank), 0);
    CHECK_EQUAL(GPTLpr_summary(MPI_COMM_WORLD), 0);
    CHECK_EQUAL(GPTLpr_summary_file(MPI_COMM_WORLD, "a,%r.json"), 0);
    CHECK_EQUAL(GPTLpr_summary_file(MPI_COMM_WORLD, "missing/summary"), -1);
    /* One rank's mistake does not leave the others waiting. */
    if (rank == 2) GPTLfinalize();
    CHECK_EQUAL(GPTLbarrier(MPI_COMM_WORLD, "wait"), rank == 2 ? -1 : 0);
    CHECK_EQUAL(GPTLpr_summary(MPI_COMM_WORLD), rank == 2 ? -1 : 0);
    MPI_Finalize();
}

static void the_summary_is_the_merged_report(void) {
    outcome run = RUN_RANKS(3, "STINT_VIEW=tree", SCENARIO(summarised));
    CHECK_EQUAL(run.status, 0);
    CHECK_LACKS(run.err, "solve");
    CHECK_EQUAL(count_files("timing.00000?"), 3);
    const char *summary = read_file("timing.summary");
    CHECK_CONTAINS(summary, "Total ranks in communicator=3\n");
    CHECK_CONTAINS(summary,
                   "\nname      ncalls nranks mean_time   std_dev   wallmax (rank  )   wallmin (rank  )\n"
                   "solve          3      3     1.667     1.155     3.000 (     1)     1.000 (     0)\n");
    CHECK_OCCURS(summary, "        2      2     1.500     0.707     2.000 (     2)     1.000 (     1)\n", 64);
    CHECK_CONTAINS(summary, "rank 1");
    const stinti_spread *ranks = &metric_at(load_profile("a,%r.json"), "solve", "wall_clock")->ranks;
    CHECK_EQUAL(ranks->members, 3);
    CHECK_EQUAL(ranks->slowest, 1);
    CHECK_BETWEEN(ranks->total, 4.99e9, 5.01e9);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(the_summary_is_the_merged_report), NO_MORE};
    static const named_function scenarios[] = {NAMED(summarised), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
