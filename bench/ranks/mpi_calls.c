/* What <stint/mpi_calls.h> adds to an MPI call: the same calls by their MPI and their PMPI names, in turns,
 * on one rank. */
#include "../figures.h"

#include <stint/mpi_calls.h>

#include <stdio.h>

enum { rounds = 101, repeats = 2000, target = 50 };
static int given, taken;

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
#define CASES(prefix)                                                                                \
    __attribute__((noinline)) static void prefix##barrier(void) { prefix##Barrier(MPI_COMM_WORLD); } \
    __attribute__((noinline)) static void prefix##allreduce(void) {                                  \
        prefix##Allreduce(&given, &taken, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);                      \
    }                                                                                                \
    __attribute__((noinline)) static void prefix##exchange(void) {                                   \
        MPI_Request requests[2];                                                                     \
        MPI_Status statuses[2];                                                                      \
        prefix##Irecv(&taken, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);                       \
        prefix##Isend(&given, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);                       \
        prefix##Waitall(2, requests, statuses);                                                      \
    }
CASES(MPI_)
CASES(PMPI_)
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static double nanoseconds_of(void (*calls)(void)) {
    double before = nanoseconds_by(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < repeats; i++) calls();
    return (nanoseconds_by(CLOCK_THREAD_CPUTIME_ID) - before) / repeats;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int calls;
        void (*measured)(void), (*bare)(void);
    } cases[] = {{"MPI_Barrier", 1, MPI_barrier, PMPI_barrier},
                 {"MPI_Allreduce", 1, MPI_allreduce, PMPI_allreduce},
                 {"MPI_Irecv, Isend and Waitall", 3, MPI_exchange, PMPI_exchange}};
    stint_set("output", "none");
    MPI_Init(&argc, &argv);
    printf("%-30s %8s %8s   in ns a call; the target is %d\n", "", "bare", "added", target);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double bare[rounds], added[rounds];
        for (int round = 0; round < rounds; round++) {
            bare[round] = nanoseconds_of(cases[i].bare) / cases[i].calls;
            added[round] = nanoseconds_of(cases[i].measured) / cases[i].calls - bare[round];
        }
        double gain = median(added, rounds);
        printf("%-30s %8.1f %8.1f%s\n", cases[i].name, median(bare, rounds), gain, verdict(gain, target));
    }
    return MPI_Finalize();
}
