/* Each thread counts in a ledger of its own, since shared counts would cost more than malloc does.
 *
 * The live size is one shared number plus what the ledgers hold back from it. A thread holds nothing back
 * during its first calls; after them it is `busy`, and holds back a little. Every thread sees what the latest
 * busy one holds back, so the peak is exact until two are busy at once. */
#ifndef STINTI_HEAP_LEDGERS_H
#define STINTI_HEAP_LEDGERS_H

#include "../core/module.h"
#include "allocator.h"
#include "sample.h"

enum { STINTI_CALLS_UNTIL_BUSY = 1024, STINTI_FREES_UNTIL_LEDGER = 64, STINTI_MOST_HELD_BACK = 65536 };

/* A ledger outlasts its thread, and the next thread goes on from its figures. */
typedef struct __attribute__((aligned(STINTI_CACHE_SPAN))) stinti_ledger {
    int64_t allocated, allocations, slop;
    int64_t net, published; /* the difference is held back */
    int64_t mark, peak;     /* the highest live size that it saw since the last reset, and ever */
    stint_place peak_place;
    struct stinti_ledger *next;
    bool is_taken;
} stinti_ledger;

static struct {
    stinti_ledger common; /* for threads that have none, and the head of the list */
    int64_t live;
    stinti_ledger *latest_busy;
    int64_t busy, most_busy;
    pthread_key_t key;
    bool has_key;
} stinti_ledgers;

typedef struct {
    stinti_ledger *fast; /* its ledger while it is busy and not aside */
    stinti_ledger *ledger;
    stinti_sampler sampler;
    int64_t allocated, allocations; /* what to add to the ledger's to get this thread's */
    uint32_t calls, nested_calls;
    int aside;
    int uncounted; /* blocks that it has taken while aside, and that the spare had no room for */
    bool is_inside, is_busy, has_left;
} stinti_heap_user;

/* With glibc, any other model can call malloc. */
#if defined(__GLIBC__) && defined(__PIC__) && !defined(__PIE__)
__attribute__((tls_model("initial-exec")))
#endif
static __thread stinti_heap_user stinti_user;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STINTI_EACH_LEDGER(ledger) \
    for (stinti_ledger *ledger = &stinti_ledgers.common; ledger; ledger = STINTI_LOAD(ledger->next))
/* NOLINTEND(bugprone-macro-parentheses) */

STINTI_ALWAYS_INLINE int64_t stinti_held_back(const stinti_ledger *ledger) {
    return STINTI_PEEK(ledger->net) - STINTI_PEEK(ledger->published);
}

/* Adds `change` and what the ledger holds back to the shared number, and gives that. From any thread. */
STINTI_NEVER_INLINE int64_t stinti_publish_ledger(stinti_ledger *ledger, int64_t change) {
    int64_t net = STINTI_PEEK(ledger->net);
    if (net != STINTI_PEEK(ledger->published)) change += net - STINTI_EXCHANGE(ledger->published, net);
    return change ? STINTI_ADD(stinti_ledgers.live, change) + change : STINTI_LOAD(stinti_ledgers.live);
}

/* After this, what idle threads hold back cannot blur the peak of the one that works. */
STINTI_LOCAL void stinti_publish_ledgers(void) {
    if (STINTI_LOAD(stinti_ledgers.most_busy) < 2) return;
    STINTI_EACH_LEDGER (ledger) stinti_publish_ledger(ledger, 0);
}

/* Tells the owners of a new peak. Busy threads would fight over the number, and blur it by more anyway. */
STINTI_INLINE void stinti_announce_peak(int64_t live) {
    int64_t peak = STINTI_PEEK(stinti_owners.peak);
    if (live > peak + (STINTI_PEEK(stinti_ledgers.most_busy) > 1 ? (int64_t)STINTI_MOST_HELD_BACK : 0))
        stinti_raise(&stinti_owners.peak, live);
}

STINTI_HOT void stinti_raise_own_mark(stinti_ledger *ledger, int64_t live) {
    STINTI_POKE(ledger->mark, live);
    if (live <= STINTI_PEEK(ledger->peak)) return;
    STINTI_POKE(ledger->peak, live);
    stinti_announce_peak(live);
    STINTI_STORE(ledger->peak_place, stinti_allocating_place());
}

/* For a busy thread. Gives the live size as far as it can see. */
STINTI_ALWAYS_INLINE int64_t stinti_change_live(stinti_ledger *ledger, int64_t change) {
    int64_t net = STINTI_PEEK(ledger->net) + change, held_back = net - STINTI_PEEK(ledger->published);
    if (STINTI_UNLIKELY(held_back > STINTI_MOST_HELD_BACK || held_back < -STINTI_MOST_HELD_BACK))
        return stinti_publish_ledger(ledger, change);
    STINTI_POKE(ledger->net, net);
    return STINTI_PEEK(stinti_ledgers.live) + held_back;
}

/* The same for a free, which needs only one limit and no answer. */
STINTI_ALWAYS_INLINE void stinti_lower_live(stinti_ledger *ledger, int64_t usable) {
    int64_t net = STINTI_PEEK(ledger->net) - usable;
    if (STINTI_UNLIKELY(net - STINTI_PEEK(ledger->published) < -STINTI_MOST_HELD_BACK))
        stinti_publish_ledger(ledger, -usable);
    else
        STINTI_POKE(ledger->net, net);
}

/* For a busy thread. The block takes the place of `replaced` live bytes. */
STINTI_ALWAYS_INLINE void stinti_enter_block(stinti_ledger *ledger, int64_t size, int64_t usable,
                                             int64_t replaced) {
    STINTI_POKE(ledger->allocated, STINTI_PEEK(ledger->allocated) + size);
    STINTI_POKE(ledger->allocations, STINTI_PEEK(ledger->allocations) + 1);
    STINTI_POKE(ledger->slop, STINTI_PEEK(ledger->slop) + usable - size);
    int64_t live = stinti_change_live(ledger, usable - replaced);
    if (STINTI_UNLIKELY(live > STINTI_PEEK(ledger->mark))) stinti_raise_own_mark(ledger, live);
}

/* The destructor of the key. Whatever the thread allocates after it goes to the common ledger. */
STINTI_LOCAL void stinti_return_ledger(void *value) {
    stinti_ledger *ledger = (stinti_ledger *)value;
    stinti_publish_ledger(ledger, 0);
    if (stinti_user.is_busy) STINTI_ADD(stinti_ledgers.busy, -1);
    stinti_user.allocated += STINTI_PEEK(ledger->allocated);
    stinti_user.allocations += STINTI_PEEK(ledger->allocations);
    stinti_user.fast = stinti_user.ledger = NULL;
    stinti_user.is_busy = false;
    stinti_user.has_left = true;
    STINTI_STORE(ledger->is_taken, false);
}

STINTI_LOCAL stinti_ledger *stinti_vacant_ledger(void) {
    for (stinti_ledger *ledger = &stinti_ledgers.common; (ledger = STINTI_LOAD(ledger->next));)
        if (!STINTI_PEEK(ledger->is_taken) && !STINTI_TEST_AND_SET(ledger->is_taken)) return ledger;
    void *memory;
    if (stinti_allocation.next.posix_memalign(&memory, STINTI_CACHE_SPAN, sizeof(stinti_ledger))) return NULL;
    stinti_ledger *ledger = (stinti_ledger *)memset(memory, 0, sizeof(stinti_ledger));
    ledger->is_taken = true;
    ledger->next = STINTI_LOAD(stinti_ledgers.common.next);
    while (!STINTI_SWAP_IF(stinti_ledgers.common.next, ledger->next, ledger)) continue;
    return ledger;
}

/* With `is_inside` set, since both steps may allocate. */
STINTI_NEVER_INLINE void stinti_take_ledger(void) {
    int saved = errno;
    stinti_ledger *ledger = stinti_vacant_ledger();
    if (ledger && pthread_setspecific(stinti_ledgers.key, ledger)) {
        STINTI_STORE(ledger->is_taken, false);
    } else if (ledger) {
        stinti_user.allocated -= STINTI_PEEK(ledger->allocated);
        stinti_user.allocations -= STINTI_PEEK(ledger->allocations);
        stinti_user.ledger = ledger;
    }
    errno = saved;
}

/* Counts a call of a thread that is not busy, and gives the ledger for it. A thread takes no ledger for a few
 * frees, which libc makes for it when it is too late to give one back. */
STINTI_LOCAL stinti_ledger *stinti_ledger_for_call(bool allocates) {
    stinti_heap_user *user = &stinti_user;
    user->calls++;
    if (!user->ledger && !user->has_left && STINTI_LOAD(stinti_ledgers.has_key) &&
        (allocates || user->calls > STINTI_FREES_UNTIL_LEDGER))
        stinti_take_ledger();
    if (user->ledger && user->calls > STINTI_CALLS_UNTIL_BUSY) {
        user->is_busy = true;
        user->fast = user->aside ? NULL : user->ledger;
        stinti_raise(&stinti_ledgers.most_busy, STINTI_ADD(stinti_ledgers.busy, 1) + 1);
        STINTI_STORE(stinti_ledgers.latest_busy, user->ledger);
        stinti_publish_ledgers();
    }
    return user->ledger ? user->ledger : &stinti_ledgers.common;
}

STINTI_NEVER_INLINE void stinti_count_free(int64_t usable) {
    if (stinti_user.is_busy)
        stinti_lower_live(stinti_user.ledger, usable);
    else
        stinti_publish_ledger(stinti_ledger_for_call(false), -usable);
}

STINTI_NEVER_INLINE void stinti_count_block(int64_t size, int64_t usable, int64_t replaced) {
    if (stinti_user.is_busy) {
        stinti_enter_block(stinti_user.ledger, size, usable, replaced);
        return;
    }
    stinti_ledger *ledger = stinti_ledger_for_call(true), *busy = STINTI_LOAD(stinti_ledgers.latest_busy);
    if (usable < size) STINTI_POKE(stinti_allocation.has_denied_room, true);
    STINTI_ADD(ledger->allocated, size);
    STINTI_ADD(ledger->allocations, 1);
    STINTI_ADD(ledger->slop, usable - size);
    if (!stinti_user.ledger) {
        stinti_user.allocated += size;
        stinti_user.allocations++;
    }
    int64_t live = stinti_publish_ledger(ledger, usable - replaced) + (busy ? stinti_held_back(busy) : 0);
    stinti_raise(&ledger->mark, live);
    stinti_announce_peak(live);
    if (live > STINTI_PEEK(ledger->peak) && stinti_raise(&ledger->peak, live) == live)
        STINTI_STORE(ledger->peak_place, stinti_allocating_place());
}

#endif
