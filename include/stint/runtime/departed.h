/* What threads leave behind. Their rows are merged into one profile and their memory is returned. */
#ifndef STINTI_RUNTIME_DEPARTED_H
#define STINTI_RUNTIME_DEPARTED_H

#include "harvest.h"
#include "timeline.h"

static struct {
    stinti_profile profile;
    stinti_tally tally;
} stinti_departed STINTI_UNUSED;

STINTI_LOCAL void stinti_forget_departed(void) {
    memset(&stinti_departed.tally, 0, sizeof stinti_departed.tally);
    stinti_profile_init(&stinti_departed.profile, &stinti_os_pages);
    stinti_departed_ring = NULL;
}

/* With the seats' lock held. Without memory for that, a seat stays as it is and snapshots read it there. */
STINTI_NEVER_INLINE void stinti_empty_departed_seats(void) {
    STINTI_EACH_SEAT (seat, STINTI_DEPARTED) {
        bool stays = seat->thread.guest;
        if (!stays && !stinti_merge_seat(seat, &stinti_departed.profile, &stinti_departed.tally)) return;
        stinti_retire_timeline(STINTI_EXCHANGE(seat->ring, NULL));
        if (stays) continue;
        stinti_note_shortage(&seat->nodes.arena);
        stinti_arena_release(&seat->nodes.arena);
        memset(seat, 0, offsetof(stinti_seat, next));
        STINTI_STORE(seat->state, STINTI_VACANT);
    }
}

#endif
