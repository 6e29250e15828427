/* A GPTL program, in C or C++. With OpenMP, each thread must have its OpenMP number in whatever order they
 * come. */
#include <gptl.h>

#ifdef WITH_STINT
#include "../../include/stint/stint.h"
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

#ifdef __cplusplus
extern "C"
#endif
    int
    solve(int times);

int main(void) {
    int faults = GPTLsetutr(GPTLnanotime) || GPTLinitialize() || GPTLstart("total") || solve(1);
#ifdef _OPENMP
#pragma omp parallel num_threads(4) reduction(| : faults)
    for (int turn = 3; turn > 0; turn--) {
        if (turn == omp_get_thread_num()) faults |= solve(10 * turn);
#pragma omp barrier
    }
#pragma omp parallel num_threads(4) reduction(| : faults)
    faults |= GPTLstartstop_val("work", omp_get_thread_num() == 1 ? 6 : 1);
    for (int thread = 1, count = 0; thread < 4; thread++)
        faults |= GPTLget_count("solve", thread, &count) || count != 10 * thread;
#endif
    faults = faults || GPTLstop("total") || GPTLpr(0) || GPTLfinalize();
#ifdef _OPENMP
    faults = faults || GPTLsetoption(GPTLmaxthreads, 2) || GPTLinitialize();
#pragma omp parallel num_threads(3) reduction(| : faults)
    faults |= GPTLstart("limited") != (omp_get_thread_num() < 2 ? 0 : -1);
#endif
    return faults;
}
