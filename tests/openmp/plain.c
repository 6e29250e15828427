/* A program or plugin that gives the right sum only if its barrier works. */
#include <unistd.h>

static int terms[10];

__attribute__((noinline)) static int term(int i) {
    if (i == 9) usleep(20000);
    return i;
}

__attribute__((noinline)) int solve(void) {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    {
#pragma omp for
        for (int i = 0; i < 10; i++) terms[i] = term(i);
        for (int i = 0; i < 10; i++) sum += terms[i];
    }
    return sum;
}

int main(void) { return solve() != 90; }
