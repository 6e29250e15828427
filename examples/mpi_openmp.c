/* One profile of a job with ranks and threads, which shows who keeps the others waiting.
 *
 *     mpicc -O2 -fopenmp -Iinclude examples/mpi_openmp.c && OMP_NUM_THREADS=2 mpiexec -n 3 ./a.out */
#include <stint/mpi.h>

#include <stdio.h>

STINT_BUNDLE(timer, wall_clock);

enum { NUMBERS = 1500000 };

static bool is_prime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) return false;
    return number > 1;
}

static int count_primes(int first, int end) {
    STINT_SCOPE(timer, "count");
    stint_place here = stint_here(); /* a worker thread's regions would otherwise be at the top */
    int primes = 0;
#pragma omp parallel reduction(+ : primes)
    {
        STINT_SCOPE_AT(timer, here, "worker");
#pragma omp for schedule(dynamic, 1000) nowait
        for (int number = first; number < end; number++) primes += is_prime(number);
    }
    return primes;
}

static int add_up(int own) {
    STINT_SCOPE(timer, "wait");
    int total = 0;
    MPI_Allreduce(&own, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv) {
    int rank, ranks, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* Equal shares of the numbers are not equal shares of the work: large ones take longer. */
    int share = NUMBERS / ranks;
    int primes = add_up(count_primes(rank * share, rank == ranks - 1 ? NUMBERS : (rank + 1) * share));
    if (rank == 0) printf("%d primes below %d\n", primes, NUMBERS);

    int failed = stint_mpi_write(MPI_COMM_WORLD, NULL);
    MPI_Finalize();
    return failed != 0;
}
