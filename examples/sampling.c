/* Memory that comes and goes inside a region shows only if something looks while it is there. */
#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>

STINT_BUNDLE(memory, wall_clock, page_rss);

/* Keeps the optimiser from removing an allocation that nothing reads. */
static char *volatile matrix;

static void assemble(size_t mebibytes) {
    matrix = malloc(mebibytes << 20);
    if (matrix) memset(matrix, 1, mebibytes << 20);
}

int main(void) {
    memory blind = memory_start("not sampled");
    for (size_t step = 1; step <= 3; step++) {
        assemble(40 * step);
        free(matrix);
    }
    memory_stop(&blind);

    memory run = memory_start("sampled");
    for (size_t step = 1; step <= 3; step++) {
        assemble(40 * step);
        memory_sample(&run);
        free(matrix);
    }
    memory_stop(&run);
}
