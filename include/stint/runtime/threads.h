/* Gives each thread a seat, and takes it back when the thread exits. */
#ifndef STINTI_RUNTIME_THREADS_H
#define STINTI_RUNTIME_THREADS_H

#include "background.h"
#include "meters.h"
#include "signals.h"

/* A module's thread-local pointer to this seat. */
typedef struct stinti_slot {
    struct stinti_slot *next;
    stinti_thread **address;
    stinti_membership *membership;
} stinti_slot;

STINTI_LOCAL void stinti_plant_tree(stinti_seat *seat) {
    memset(&seat->root, 0, sizeof seat->root);
    memset(&seat->nodes, 0, sizeof seat->nodes);
    seat->root.label = "";
    seat->nodes.arena = stinti_arena_on(&stinti_os_pages);
    seat->thread.current = &seat->root;
    seat->thread.guess = &seat->root.first_guess;
    seat->thread.calls = NULL;
}

STINTI_LOCAL stinti_seat *stinti_claim_seat(void) {
    STINTI_EACH_SEAT (seat, STINTI_VACANT) {
        uint32_t vacant = STINTI_VACANT;
        if (STINTI_SWAP_IF(seat->state, vacant, STINTI_ARRIVING)) return seat;
    }
    /* Every lap writes to the seat, and every thread reads the labels that are allocated around it. */
    char *room = STINTI_NEW(&stinti_lasting, char, sizeof(stinti_seat) + 2 * (size_t)STINTI_CACHE_SPAN);
    if (!room) return NULL;
    stinti_seat *seat = (stinti_seat *)(void *)(room + STINTI_CACHE_SPAN);
    seat->state = STINTI_ARRIVING;
    seat->next = STINTI_LOAD(stinti_seats.first);
    while (!STINTI_SWAP_IF(stinti_seats.first, seat->next, seat)) continue;
    return seat;
}

/* Whoever changes the detours tells the seated threads, and a newly seated one looks for itself. */
STINTI_NEVER_INLINE void stinti_copy_detours(stinti_seat *seat) {
    uint32_t detours;
    do {
        detours = __atomic_load_n(&stinti_seats.detours, __ATOMIC_SEQ_CST);
        __atomic_store_n(&seat->thread.detours, detours, __ATOMIC_SEQ_CST);
    } while (detours != __atomic_load_n(&stinti_seats.detours, __ATOMIC_SEQ_CST));
}

STINTI_NEVER_INLINE stinti_seat *stinti_take_seat(void) {
    stinti_os_signal_mask signals;
    stinti_os_hold_signals(&signals);
    stinti_seat *seat = stinti_own_seat();
    int saved = errno;
    if (!seat && stinti_seats.has_key && (seat = stinti_claim_seat())) {
        stinti_plant_tree(seat);
        seat->number = STINTI_ADD(stinti_seats.arrivals, 1);
        /* Multiples of the golden ratio stay as far apart as any numbers can. */
        seat->random = seat->first_serial = seat->thread.serial =
            (seat->number + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
        bool is_kept = !pthread_setspecific(stinti_seats.key, seat);
        __atomic_store_n(&seat->state, is_kept ? STINTI_SEATED : STINTI_VACANT, __ATOMIC_SEQ_CST);
        seat = is_kept ? seat : NULL;
        if (seat) stinti_copy_detours(seat);
        if (seat) __atomic_fetch_add(&stinti_seats.seated, 1, __ATOMIC_SEQ_CST);
    }
    errno = saved;
    stinti_os_restore_signals(&signals);
    stinti_provide_signal_stack(seat);
    stinti_start_background();
    return seat;
}

STINTI_INLINE stinti_seat *stinti_seat_here(void) {
    stinti_seat *seat = stinti_own_seat();
    return STINTI_LIKELY(seat) ? seat : stinti_take_seat();
}

STINTI_NEVER_INLINE stinti_thread *stinti_attach(stinti_module *module) {
    stinti_seat *seat = stinti_seat_here();
    if (!seat) return NULL;
    stinti_thread **address = STINTI_LOAD(module->thread_slot)();
    stinti_slot *slot = *address ? NULL : STINTI_NEW(&seat->nodes.arena, stinti_slot, 1);
    if (slot) {
        slot->next = seat->slots;
        slot->address = address;
        slot->membership = module->membership;
        seat->slots = slot;
        *address = &seat->thread;
    }
    return &seat->thread;
}

/* Makes `node` current again. The laps inside it are unfinished, unless they are stopped later. */
STINTI_NEVER_INLINE void stinti_unwind(stinti_seat *seat, const stinti_node *node) {
    for (stinti_node *inner; (inner = seat->thread.current) != node && inner->parent;
         stinti_leave(&seat->thread, inner)) {
        STINTI_STORE(inner->serial, 0);
        STINTI_STORE(inner->stranded, inner->stranded + 1);
        for (uint32_t slot = 0; slot < inner->plan->count; slot++)
            stinti_leave_share(stinti_tracks_of(inner)[slot].totals, STINT_COUNTER, STINT_UNAVAILABLE);
    }
}

/* The destructor of the seats' key. */
STINTI_LOCAL void stinti_leave_seat(void *value) {
    stinti_seat *seat = (stinti_seat *)value;
    /* The program's own destructors may still start and stop regions, so they get a round to themselves. */
    if (!seat->has_delayed_exit) {
        seat->has_delayed_exit = true;
        if (!pthread_setspecific(stinti_seats.key, seat)) return;
    }
    for (stinti_slot *slot = seat->slots; slot; slot = slot->next) {
        if (!stinti_begin_visit(slot->membership)) continue;
        *slot->address = NULL;
        stinti_end_visit(slot->membership);
    }
    stinti_unwind(seat, &seat->root);
    for (stinti_ticket *ticket; (ticket = stinti_take_spare_ticket(seat));) stinti_return_ticket(ticket);
    stinti_close_events(&seat->sources);
    stinti_remove_signal_stack(seat);
    STINTI_STORE(seat->state, STINTI_DEPARTED);
    if (__atomic_fetch_sub(&stinti_seats.seated, 1, __ATOMIC_SEQ_CST) == 1)
        stinti_os_wake(&stinti_growth.alerts);
    /* If a snapshot has the lock, the next to take it empties this seat too. */
    if (!stinti_lock_take(&stinti_seats.lock, STINTI_NO_WAITING)) return;
    stinti_empty_departed_seats();
    stinti_lock_release(&stinti_seats.lock);
}

STINTI_HOT stinti_sources *stinti_serve_sources(bool create) {
    stinti_seat *seat = create ? stinti_seat_here() : stinti_own_seat();
    return seat ? &seat->sources : NULL;
}

#endif
