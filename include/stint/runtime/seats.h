/* All that the runtime keeps for one thread. A seat is emptied when its thread has left, and taken again. */
#ifndef STINTI_RUNTIME_SEATS_H
#define STINTI_RUNTIME_SEATS_H

#include "../components/sources.h"
#include "../core/nodes.h"
#include "../core/totals.h"
#include "registry.h"

typedef enum { STINTI_VACANT, STINTI_ARRIVING, STINTI_SEATED, STINTI_DEPARTED } stinti_seat_state;
typedef enum {
    STINTI_TOO_DEEP,
    STINTI_TOO_MANY,
    STINTI_TOO_MANY_OPEN,
    STINTI_NO_MEMORY,
    STINTI_OMISSIONS
} stinti_omission;

typedef struct stinti_seat {
    stinti_thread thread; /* first, so that a thread is also its seat */
    stinti_node root;
    stinti_nodes nodes;
    stinti_sources sources;
    uint64_t first_serial;
    uint64_t inherited_laps; /* that many of its first laps were the parent's, before a fork */
    uint32_t number;
    uint64_t random;
    int64_t untimed_ticks; /* in top-level regions without wall_clock */
    int64_t faults_at_last_peak;
    int64_t last_sample, last_sample_check;
    uint32_t tight_checks;
    struct stinti_begun *begun, *spare_begun;
    uint32_t begun_count, begun_limit;
    struct stinti_ticket *spare_tickets;
    struct stinti_ring *ring;
    struct stinti_slot *slots;
    void *signal_stack;
    bool has_delayed_exit;
    /* These outlast the thread. */
    struct stinti_seat *next;
    uint32_t state;
} stinti_seat;

static struct {
    /* Held to read other threads' trees and to empty a seat. Threads that measure never wait for it. */
    stinti_lock lock;
    stinti_seat *first;
    pthread_key_t key;
    bool has_key;
    bool has_run_short; /* of memory, at some time */
    uint32_t arrivals, seated, detours;
    uint64_t omitted[STINTI_OMISSIONS]; /* starts that were left out */
} stinti_seats STINTI_UNUSED;

STINTI_ALWAYS_INLINE stinti_seat *stinti_seat_of(stinti_thread *thread) {
    return (stinti_seat *)(void *)thread;
}

/* Unlike a plugin's thread-local variable, this never calls malloc. */
STINTI_INLINE stinti_seat *stinti_own_seat(void) {
    return stinti_seats.has_key ? (stinti_seat *)pthread_getspecific(stinti_seats.key) : NULL;
}

STINTI_NEVER_INLINE stinti_seat *stinti_seat_from(stinti_seat *seat, stinti_seat_state state) {
    while (seat && STINTI_LOAD(seat->state) != (uint32_t)state) seat = seat->next;
    return seat;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STINTI_EACH_SEAT(seat, state)                                                        \
    for (stinti_seat *seat = stinti_seat_from(STINTI_LOAD(stinti_seats.first), state); seat; \
         seat = stinti_seat_from(seat->next, state))

/* Innermost first; the root is the node without a parent. */
#define STINTI_EACH_OPEN_NODE(node, seat) \
    for (stinti_node *node = STINTI_LOAD((seat)->thread.current); node->parent; node = node->parent)
/* NOLINTEND(bugprone-macro-parentheses) */

STINTI_INLINE stinti_totals *stinti_totals_in(stinti_node *node, uint32_t entry) {
    uint32_t slot = node->plan->slots[entry];
    return slot == STINTI_NO_SLOT ? NULL : STINTI_LOAD(stinti_tracks_of(node)[slot].totals);
}

STINTI_NEVER_INLINE stinti_lap stinti_omit(stinti_omission why) {
    STINTI_ADD(stinti_seats.omitted[why], 1);
    return stinti_ignored_lap();
}

STINTI_INLINE void stinti_note_shortage(const stinti_arena *arena) {
    if (STINTI_PEEK(arena->exhausted)) STINTI_POKE(stinti_seats.has_run_short, true);
}

STINTI_LOCAL stint_place stinti_here(void) {
    stinti_seat *seat = stinti_own_seat();
    return seat ? seat->thread.current->path : NULL;
}

/* The current region of the thread that entered its own last. With the lock held. */
STINTI_NEVER_INLINE stint_place stinti_latest_place(void) {
    stint_place place = NULL;
    int64_t latest = STINT_UNAVAILABLE;
    STINTI_EACH_SEAT (seat, STINTI_SEATED) {
        const stinti_node *node = STINTI_LOAD(seat->thread.current);
        int64_t started = STINTI_LOAD(node->started);
        if (!node->path || started < latest) continue;
        latest = started;
        place = node->path;
    }
    return place;
}

#endif
