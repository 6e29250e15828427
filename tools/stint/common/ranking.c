/* The few heaviest of many items. */
#include "ranking.h"

void offer_to_ranking(ranking *top, size_t item, int64_t weight) {
    size_t at = top->count;
    top->offered++;
    if (top->count < RANKING_ROOM) top->count++;
    for (; at && weight > top->weights[at - 1]; at--) {
        if (at == RANKING_ROOM) continue;
        top->items[at] = top->items[at - 1];
        top->weights[at] = top->weights[at - 1];
    }
    if (at == RANKING_ROOM) return;
    top->items[at] = item;
    top->weights[at] = weight;
}
