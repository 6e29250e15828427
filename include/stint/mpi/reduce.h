/* Merges the profiles of many ranks along a binomial tree: in each step half of those that are left send
 * theirs to a neighbour below. A rank that fails plays its part all the same, and passes on the cause. */
#ifndef STINTI_MPI_REDUCE_H
#define STINTI_MPI_REDUCE_H

#include "../profile/merge.h"
#include "wire.h"

enum { STINTI_FAILURE_SIZE = 400 };

/* One rank's part. Ranks below `root` have none. */
typedef struct {
    stinti_post post;
    int root, rank, ranks;
    stinti_profile profile;            /* its own, which may be empty; in the end the root has everyone's */
    char failure[STINTI_FAILURE_SIZE]; /* the first that it has met or heard of */
} stinti_reduction;

STINTI_NEVER_INLINE void stinti_note_failure(stinti_reduction *reduction, int rank, const char *cause) {
    if (*reduction->failure) return;
    stinti_buffer text = stinti_buffer_on(reduction->failure, STINTI_FAILURE_SIZE, NULL, NULL);
    if (rank >= 0) {
        stinti_put(&text, "rank ");
        stinti_put_integer(&text, rank);
        stinti_put(&text, ": ");
    }
    stinti_put(&text, cause);
    stinti_buffer_text(&text);
}

STINTI_NEVER_INLINE void stinti_hand_down(stinti_reduction *reduction, int to) {
    stinti_profile *profile = &reduction->profile;
    const char *failure = *reduction->failure ? reduction->failure : NULL;
    stinti_wire wire;
    /* A merge leaves these out, and only needs to know that there were some. */
    profile->series.count = profile->series.count > 0;
    profile->timeline.count = profile->timeline.count > 0;
    stinti_open_wire(&wire, &reduction->post, to, NULL);
    stinti_carry_version(&wire);
    stinti_carry_text(&wire, &failure);
    if (!failure) stinti_carry_profile(&wire, profile, NULL);
    stinti_close_wire(&wire);
}

STINTI_NEVER_INLINE void stinti_take_in(stinti_reduction *reduction, int from) {
    char bytes[STINTI_FAILURE_SIZE];
    stinti_buffer why = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_profile theirs = STINTI_ZERO;
    const char *failure = NULL;
    stinti_wire wire;
    stinti_open_wire(&wire, &reduction->post, from, reduction->profile.arena.pages);
    if (!stinti_carry_version(&wire) && !wire.is_broken)
        stinti_note_failure(reduction, from, "it was built with another version of stint");
    if (!*reduction->failure) stinti_carry_text(&wire, &failure);
    if (failure) stinti_note_failure(reduction, -1, failure);
    if (!*reduction->failure) stinti_carry_profile(&wire, &theirs, &reduction->profile.arena);
    stinti_close_wire(&wire);
    if (wire.is_broken)
        stinti_note_failure(reduction, reduction->rank,
                            wire.arena.exhausted || reduction->profile.arena.exhausted
                                ? "out of memory"
                                : "a message did not arrive whole");
    if (!*reduction->failure && !stinti_runs_agree(&reduction->profile, &theirs, &why))
        stinti_note_failure(reduction, -1, stinti_buffer_text(&why));
    if (!*reduction->failure && !stinti_merge_run(&reduction->profile, &theirs, &why))
        stinti_note_failure(reduction, reduction->rank, stinti_buffer_text(&why));
    stinti_arena_release(&wire.arena);
}

/* Neighbours are merged in order, so rows come out as they would from the ranks' files, lowest first. */
STINTI_LOCAL void stinti_reduce(stinti_reduction *reduction) {
    int64_t rank = reduction->rank, place = rank - reduction->root, step = 1;
    if (place < 0) return;
    for (; !(place & step) && step < reduction->ranks; step *= 2)
        if (rank + step < reduction->ranks) stinti_take_in(reduction, (int)(rank + step));
    if (place) stinti_hand_down(reduction, (int)(rank - step));
}

#endif
