/* Two regions, and under each the functions that used its time. */
#include <stint/stacks.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 2000000 };

static int by_value(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

__attribute__((noinline)) static int digit_sum(int number) {
    int sum = 0;
    for (; number; number /= 10) sum += number % 10;
    return sum;
}

int main(void) {
    static int numbers[COUNT];
    long total = 0;
    for (long i = 0; i < COUNT; i++) numbers[i] = (int)(i * 48271 % 1000003 * 2141);

    stint_begin("sort");
    qsort(numbers, COUNT, sizeof *numbers, by_value);
    stint_end("sort");

    stint_begin("check");
    for (int round = 0; round < 20; round++)
        for (int i = 0; i < COUNT; i++) total += digit_sum(numbers[i] / (round + 1));
    stint_end("check");
    printf("%ld\n", total);
}
