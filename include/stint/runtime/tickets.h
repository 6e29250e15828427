/* A ticket for each asynchronous lap in flight: it shows the lap as open, and lets one stop end it. */
#ifndef STINTI_RUNTIME_TICKETS_H
#define STINTI_RUNTIME_TICKETS_H

#include "harvest.h"

typedef struct stinti_ticket {
    uint64_t serial; /* 0 when it is free */
    stint_place path;
    const stinti_plan *plan;
    int64_t started;
    struct stinti_ticket *next_free, *older;
    uint32_t generation;
} stinti_ticket;

enum { STINTI_TICKET_LIMIT = 1000000 };

static struct {
    stinti_ticket *newest;
    stinti_ticket *returned; /* only ever taken all at once, which needs no lock */
    uint32_t count;
    uint32_t generation; /* a forked child's differs from its parent's */
} stinti_tickets STINTI_UNUSED;

STINTI_LOCAL void stinti_return_ticket(stinti_ticket *ticket) {
    ticket->next_free = STINTI_LOAD(stinti_tickets.returned);
    while (!STINTI_SWAP_IF(stinti_tickets.returned, ticket->next_free, ticket)) continue;
}

STINTI_LOCAL stinti_ticket *stinti_take_spare_ticket(stinti_seat *seat) {
    stinti_ticket *ticket = seat->spare_tickets;
    while (ticket && !STINTI_SWAP_IF(seat->spare_tickets, ticket, ticket->next_free)) continue;
    return ticket;
}

STINTI_LOCAL stinti_ticket *stinti_take_ticket(stinti_seat *seat) {
    if (!seat->spare_tickets)
        seat->spare_tickets = STINTI_EXCHANGE(stinti_tickets.returned, (stinti_ticket *)NULL);
    stinti_ticket *ticket = stinti_take_spare_ticket(seat);
    if (ticket) return ticket;
    bool is_full = STINTI_LOAD(stinti_tickets.count) >= STINTI_TICKET_LIMIT;
    if (is_full || !(ticket = STINTI_NEW(&stinti_lasting, stinti_ticket, 1))) {
        stinti_omit(is_full ? STINTI_TOO_MANY_OPEN : STINTI_NO_MEMORY);
        return NULL;
    }
    STINTI_ADD(stinti_tickets.count, 1);
    ticket->generation = stinti_tickets.generation;
    ticket->older = STINTI_LOAD(stinti_tickets.newest);
    while (!STINTI_SWAP_IF(stinti_tickets.newest, ticket->older, ticket)) continue;
    return ticket;
}

/* A lap is counted by the thread that stops it; until then, here. */
STINTI_LOCAL void stinti_harvest_tickets(const stinti_harvest *harvest) {
    for (stinti_ticket *ticket = STINTI_LOAD(stinti_tickets.newest); ticket; ticket = ticket->older) {
        uint64_t serial = STINTI_LOAD(ticket->serial);
        stint_place path = STINTI_LOAD(ticket->path);
        const stinti_plan *plan = STINTI_LOAD(ticket->plan);
        int64_t started = STINTI_LOAD(ticket->started);
        uint32_t row = serial && serial == STINTI_LOAD(ticket->serial) ? stinti_row_of(harvest->rows, path)
                                                                       : STINTI_NO_REGION;
        if (row == STINTI_NO_REGION) continue;
        stinti_harvest_open_lap(harvest, row, plan, started);
        stinti_region *region = &harvest->rows->profile->regions.items[row];
        region->count++;
        region->async = true;
        region->threads += !region->threads;
        if (!path->parent) harvest->tally->coverers += 2;
    }
}

STINTI_LOCAL void stinti_tickets_after_fork(void) {
    stinti_tickets.newest = stinti_tickets.returned = NULL;
    stinti_tickets.count = 0;
    stinti_tickets.generation++;
}

#endif
