/* A rank whose component `work` is not that of ranks.c. */
#include <stint/mpi.h>

static int64_t read_work(void) { return 1; }
STINT_COMPONENT(work, STINT_GAUGE, STINT_PROCESS, STINT_BYTES, read_work, "Workspace");
STINT_BUNDLE(space, work);

int main(void) {
    MPI_Init(NULL, NULL);
    STINT_SCOPE(space, "main");
    int result = stint_mpi_write(MPI_COMM_WORLD, "job.json");
    MPI_Finalize();
    return result != -1;
}
