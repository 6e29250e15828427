/* Why is the process larger than its data? Nine records in ten are freed, but every page still holds a live
 * one, so the allocator can give none back. */
#include <stint/heap.h>

#include <stdlib.h>
#include <string.h>

STINT_BUNDLE(memory, heap_allocated, heap_live, page_rss);

enum { RECORDS = 100000, RECORD_SIZE = 1040 };

/* Keeps the optimiser from removing allocations that nothing reads. */
static char *volatile records[RECORDS];

static void load(void) {
    STINT_FUNCTION(memory);
    for (int i = 0; i < RECORDS; i++) {
        records[i] = malloc(RECORD_SIZE);
        if (records[i]) memset(records[i], 1, RECORD_SIZE);
    }
}

static void prune(void) {
    STINT_FUNCTION(memory);
    for (int i = 0; i < RECORDS; i++)
        if (i % 10 != 9) free(records[i]);
}

int main(void) {
    stint_set("view", "tree,summary");
    load();
    prune();
}
