/* A server with a leak, a cache that is no leak, and a spike. It does not use stint: run it under stint
 * record. */
#include <stdlib.h>
#include <string.h>

#define FUNCTION __attribute__((noinline)) static /* so that each has a row */

enum { REQUESTS = 200000, CACHED = 10000 };

static char *volatile cache[CACHED], *volatile settings, *volatile last_entry, *volatile report;

FUNCTION char *xmalloc(size_t size) {
    char *block = malloc(size);
    if (!block) abort();
    memset(block, 1, size);
    last_entry = block;
    return block;
}

FUNCTION void load_settings(void) { settings = xmalloc(20 << 20); }

FUNCTION void cache_reply(int request) {
    free(cache[request % CACHED]);
    cache[request % CACHED] = xmalloc(1000);
}

FUNCTION void audit(void) { last_entry = xmalloc(24); }

FUNCTION void write_report(void) {
    report = xmalloc(100 << 20);
    free(report);
    report = NULL;
}

int main(void) {
    load_settings();
    for (int request = 0; request < REQUESTS; request++) {
        cache_reply(request);
        audit();
        if (request == REQUESTS / 2) write_report();
        for (volatile int work = 0; work < 2000; work++) continue;
    }
}
