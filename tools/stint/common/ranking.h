/* The few heaviest of many items, found in one pass. */
#ifndef STINT_COMMON_RANKING_H
#define STINT_COMMON_RANKING_H

#include <stddef.h>
#include <stdint.h>

enum { RANKING_ROOM = 10 };

/* Begins as all zeroes. The heaviest is first, and among equals the one that was offered first. */
typedef struct {
    size_t items[RANKING_ROOM];
    int64_t weights[RANKING_ROOM];
    size_t count, offered;
} ranking;

void offer_to_ranking(ranking *top, size_t item, int64_t weight);

#endif
