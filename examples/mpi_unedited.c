/* An MPI program that knows nothing of stint: it is linked with stint::mpi_calls. Heat spreads along a rod,
 * of which the last rank has been given three times as much as each of the others. */
#include <mpi.h>
#include <stdio.h>

enum { share = 200000, steps = 50 };

static double rod[3 * share + 2];

/* Gives the heat in these cells. */
static double spread_heat(int cells) {
    double heat = 0;
    for (int i = 1; i <= cells; i++) heat += rod[i] = (rod[i - 1] + rod[i] + rod[i + 1]) / 3;
    return heat;
}

int main(int argc, char **argv) {
    int rank, ranks;
    double total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    int cells = rank == ranks - 1 ? 3 * share : share;
    for (int i = 1; i <= cells; i++) rod[i] = 1;

    for (int step = 0; step < steps; step++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(&rod[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&rod[cells + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Send(&rod[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD);
        MPI_Send(&rod[cells], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD);
        MPI_Waitall(2, requests, statuses);
        double heat = spread_heat(cells);
        MPI_Allreduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("%.0f units of heat are left\n", total);
    MPI_Finalize();
    return 0;
}
