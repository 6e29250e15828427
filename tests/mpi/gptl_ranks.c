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
    outcome run = RUN_RANKS(3, "STINT_OUTPUT=none", SCENARIO(summarised));
    CHECK_EQUAL(run.status, 0);
    CHECK_EQUAL(count_files("timing.00000?"), 3);
    const char *summary = read_file("timing.summary");
    CHECK_CONTAINS(summary, "Total ranks in communicator=3\n");
    CHECK_CONTAINS(summary,
                   "\nname          ncalls nranks mean_time   std_dev   wallmax (rank  )   wallmin (rank  )\n"
                   "solve              3      3     1.667     1.155     3.000 (     1)     1.000 (     0)\n");
    CHECK_OCCURS(summary, "        2      2     1.500     0.707     2.000 (     2)     1.000 (     1)\n", 64);
    CHECK_CONTAINS(summary, "rank 1");
    const stinti_spread *ranks = &metric_at(load_profile("a,%r.json"), "solve", "wall_clock")->ranks;
    CHECK_EQUAL(ranks->members, 3);
    CHECK_EQUAL(ranks->slowest, 1);
    CHECK_BETWEEN(ranks->total, 4.99e9, 5.01e9);
}

static void with_mpi_calls(void) {
    int rank, value = 7, count = 0, is_synchronized = *scenario_argument(0) != '\0';
    double waited = 0;
    CHECK(!GPTLsetoption(GPTLsync_mpi, is_synchronized) && !GPTLinitialize());
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK_EQUAL(GPTLstart("total"), 0);
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank) {
        MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, 8);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        value++;
        MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    CHECK_EQUAL(GPTLstop("total"), 0);
    CHECK(!GPTLget_count("MPI_Bcast", 0, &count) && count == 1);
    CHECK(!GPTLget_wallclock(is_synchronized ? "sync_Recv" : "MPI_Recv", 0, &waited) && waited > 0);
    CHECK(!GPTLpr(rank) && !GPTLpr_summary(MPI_COMM_WORLD));
    MPI_Finalize();
}

static void mpi_calls_are_timers(void) {
    CHECK_EQUAL(RUN_RANKS(2, "STINT_VIEW=tree", SCENARIO(with_mpi_calls)).status, 0);
    CHECK_CONTAINS(read_file("timing.000001"), "\n    MPI_Recv ");
    CHECK_CONTAINS(read_file("timing.summary"), "\nMPI_Bcast        2      2 ");
    CHECK_CONTAINS(strstr(read_file("timing.000001"), "MPI_Send"), "\n    MPI_Recv ");
    CHECK_LACKS(read_file("timing.summary"), "sync_");
    CHECK_LACKS(read_file("timing.summary"), "MPI_Allreduce");
    CHECK_EQUAL(RUN_RANKS(2, "STINT_VIEW=tree", SCENARIO(with_mpi_calls), "sync").status, 0);
    CHECK_CONTAINS(read_file("timing.000001"), "\n    sync_Bcast ");
    CHECK_CONTAINS(read_file("timing.000001"), "\n    MPI_Bcast ");
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(the_summary_is_the_merged_report),
                                           NAMED(mpi_calls_are_timers), NO_MORE};
    static const named_function scenarios[] = {NAMED(summarised), NAMED(with_mpi_calls), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
