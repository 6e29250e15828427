#include <stint/stint.h>

#include <stdlib.h>

STINT_BUNDLE(perf, wall_clock, cpu_clock, peak_rss, page_rss);

enum { CELLS = 4 << 20 };

static double *assemble(void) {
    STINT_SCOPE(perf, "assemble");
    double *cells = malloc(CELLS * sizeof *cells);
    for (int i = 0; cells && i < CELLS; i++) cells[i] = i;
    return cells;
}

static void smooth(double *cells) {
    STINT_FUNCTION(perf);
    for (int i = 1; i < CELLS; i++) cells[i] = (cells[i - 1] + cells[i]) / 2;
}

int main(void) {
    STINT_SCOPE(perf, "main");
    double *cells = assemble();
    for (int step = 0; cells && step < 10; step++) smooth(cells);
    free(cells);
}
