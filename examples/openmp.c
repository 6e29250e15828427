/* Which thread holds up a parallel loop? The rows of a triangle get longer, so a static schedule leaves the
 * last thread most of the work, and the report shows it. Build with -fopenmp. */
#include <stint/openmp.h>

#include <stdio.h>

STINT_BUNDLE(perf, wall_clock, thread_cpu_clock);

static double sum_of_row(int row) {
    double sum = 0;
    for (int column = 1; column <= row; column++) sum += 1.0 / (row + column);
    return sum;
}

__attribute__((noinline)) static double solve(int rows) {
    double total = 0;
#pragma omp parallel for num_threads(4) schedule(static) reduction(+ : total)
    for (int row = 0; row < rows; row++) total += sum_of_row(row);
    return total;
}

int main(void) {
    STINT_SCOPE(perf, "main");
    printf("%.0f\n", solve(12000));
}
