/* OpenMP workers under the region that started them. The rows of a triangle get longer, so a static schedule
 * leaves the last thread most of the work, and the report shows it. Build with -fopenmp. */
#include <stint/stint.h>

#include <stdio.h>

STINT_BUNDLE(perf, wall_clock, thread_cpu_clock);

enum { ROWS = 12000 };

static double sum_of_row(int row) {
    double sum = 0;
    for (int column = 1; column <= row; column++) sum += 1.0 / (row + column);
    return sum;
}

int main(void) {
    double total = 0;
    STINT_SCOPE(perf, "solve");
    stint_place solve = stint_here();
#pragma omp parallel num_threads(4) reduction(+ : total)
    {
        STINT_SCOPE_AT(perf, solve, "rows");
#pragma omp for schedule(static) nowait
        for (int row = 0; row < ROWS; row++) total += sum_of_row(row);
    }
    printf("%.0f\n", total);
}
