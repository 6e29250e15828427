/* Four OpenMP workers sleep under one region. */
#include <stint/stint.h>

#include <unistd.h>

STINT_BUNDLE(timer, wall_clock);

int main(void) {
    STINT_SCOPE(timer, "solve");
    stint_place solve = stint_here();
#pragma omp parallel num_threads(4)
    {
        STINT_SCOPE_AT(timer, solve, "work");
        usleep(100000);
    }
}
