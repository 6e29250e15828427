#include <stdlib.h>
#include <stint/stint.h>

STINT_BUNDLE(perf, wall_clock, cpu_clock, peak_rss, page_rss);

static void smooth(double *cells, int count) {
    STINT_FUNCTION(perf);
    for (int i = 1; i < count; i++) cells[i] = (cells[i - 1] + i) / 2;
}

int main(void) {
    STINT_SCOPE(perf, "main");
    double *cells = calloc(1 << 22, sizeof *cells);
    for (int step = 0; cells && step < 10; step++) smooth(cells, 1 << 22);
    free(cells);
}
