/* Makes a region, and a step, of each argument. */
#include <stint/stint.h>

#include <time.h>

STINT_BUNDLE(timer, wall_clock);

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        const struct timespec pause = {0, 2000000};
        timer lap = timer_start(argv[i]);
        nanosleep(&pause, NULL);
        timer_stop(&lap);
        stint_mark();
    }
    return 0;
}
