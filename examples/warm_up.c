/* Drops a warm-up, reads a region's figures, and hands the report to the program's own log. */
#include <stint/stint.h>

#include <stdio.h>
#include <stdlib.h>

STINT_BUNDLE(timer, wall_clock);

static int numbers[20000];

static int by_size(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void sort(int rounds) {
    for (int round = 0; round < rounds; round++) {
        STINT_SCOPE(timer, "sort");
        for (int i = 0; i < 20000; i++) numbers[i] = i * 7919 % 20011;
        qsort(numbers, 20000, sizeof *numbers, by_size);
    }
}

static void to_log(void *log, const char *bytes, size_t size) { fwrite(bytes, 1, size, log); }

int main(void) {
    stint_stats stats;
    stint_set("output", "none");
    STINT_SCOPE(timer, "main");
    sort(5);
    stint_reset();
    sort(50);
    if (stint_query("main > sort", "wall_clock", &stats)) return 1;
    printf("%d sorts, median %.2f ms\n", (int)stats.count, 1000 * stats.p50);
    return stint_write_to(to_log, stdout, "text");
}
