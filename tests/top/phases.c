/* A program without stint. It warms up until a line comes on stdin, then serves and leaks until the next. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPINS = 2000000, CACHE = 32 << 20, ENTRY = 128 << 10, MOST_ENTRIES = 4000 };

static volatile unsigned counter;
static char *volatile kept;

void warm_up(void) {
    for (int i = 0; i < SPINS; i++) counter += 1;
}

void serve(void) {
    for (int i = 0; i < SPINS; i++) counter += 3;
}

void fill_cache(void) {
    kept = malloc(CACHE);
    if (kept) memset(kept, 1, CACHE);
}

void remember(void) {
    kept = malloc(ENTRY);
    if (kept) memset(kept, 2, ENTRY);
}

static int has_line(void) { return poll(&(struct pollfd){0, POLLIN, 0}, 1, 4) > 0 && getchar(); }

int main(void) {
    fill_cache();
    while (!has_line()) warm_up();
    for (int entries = 0; !has_line(); entries++) {
        serve();
        if (entries < MOST_ENTRIES) remember();
    }
}
