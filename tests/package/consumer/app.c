#include <stint/stint.h>

STINT_BUNDLE(perf, wall_clock, page_rss);

int helper(int value);

int main(void) {
    STINT_SCOPE(perf, "outer region");
    return helper(0);
}
