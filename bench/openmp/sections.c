/* Runs empty parallel sections, and prints the nanoseconds that one takes, in the best of several batches.
 * Usage: sections SECTIONS */
#include "../figures.h"

#include <stdio.h>

int main(int argc, char **argv) {
    enum { batches = 20 };
    if (argc != 2) return 2;
    long sections = strtol(argv[1], NULL, 10) / batches;
    double best = 1e18;
    for (int batch = 0; batch < batches; batch++) {
        double start = nanoseconds_by(CLOCK_MONOTONIC);
        for (long i = 0; i < sections; i++) {
#pragma omp parallel
            __asm__ volatile("");
        }
        double each = (nanoseconds_by(CLOCK_MONOTONIC) - start) / (double)sections;
        if (each < best) best = each;
    }
    printf("%.0f\n", best);
}
