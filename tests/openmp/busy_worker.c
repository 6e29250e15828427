/* Only thread 1 of the team uses the CPU. */
#include <time.h>

int omp_get_thread_num(void);

static volatile unsigned turns;

__attribute__((noinline)) static void spin(void) {
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 1000000; i++) turns++;
}

__attribute__((noinline)) static int solve(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) spin();
    return turns == 0;
}

int main(void) { return solve(); }
