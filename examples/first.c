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
    if (!cells) return 1;
    for (int step = 0; step < 10; step++) smooth(cells, 1 << 22);
    int is_wrong = cells[1] < 0;
    free(cells);
    return is_wrong;
}
