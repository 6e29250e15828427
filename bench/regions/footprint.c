/* The memory that a region takes, and the time to create many and write their profile. */
#include "../figures.h"

#include <stint/stint.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

STINT_BUNDLE(timer, wall_clock);

enum { TRIES = 5, FEW_LAPS = 3 };

typedef struct {
    double seconds, bytes_a_region;
} footprint;

static footprint create_and_write(int regions) {
    const char *path = "footprint.json";
    STINT_SCOPE(timer, "main");
    int64_t resident = stint_page_rss.record();
    double start = seconds_now();
    for (int i = 0; i < regions; i++) {
        char label[32];
        snprintf(label, sizeof label, "region %d", i);
        for (int lap = 0; lap < FEW_LAPS; lap++) {
            STINT_SCOPE(timer, label);
        }
    }
    footprint result = {0, (double)(stint_page_rss.record() - resident) / regions};
    if (stint_write(path)) _exit(1);
    result.seconds = seconds_now() - start;
    remove(path);
    return result;
}

/* Each try needs a process with an empty tree. */
static footprint best_footprint(int regions) {
    footprint best = {0, 0}, result;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        int ends[2];
        if (pipe(ends)) exit(1);
        if (!fork()) {
            result = create_and_write(regions);
            _exit(write(ends[1], &result, sizeof result) < 0);
        }
        close(ends[1]);
        if (read(ends[0], &result, sizeof result) != sizeof result) exit(1);
        close(ends[0]);
        wait(NULL);
        if (!attempt || result.seconds < best.seconds) best = result;
    }
    return best;
}

int main(void) {
    footprint few = best_footprint(10000), many = best_footprint(100000);
    printf("Memory for a wall_clock region with few laps  %6.0f bytes  (target 300)%s\n", many.bytes_a_region,
           verdict(many.bytes_a_region, 300));
    printf("Creating 100,000 regions and writing them     %6.3f s      (target 0.3)%s\n", many.seconds,
           verdict(many.seconds, 0.3));
    printf("  against 10,000                              %6.1f times  (linear is 10)\n",
           many.seconds / few.seconds);
}
