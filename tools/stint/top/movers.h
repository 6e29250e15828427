/* The stacks that gained most between two checkpoints. */
#ifndef STINT_TOP_MOVERS_H
#define STINT_TOP_MOVERS_H

#include "../common/ranking.h"

#include <stint/profile/profile.h>

typedef enum { BY_CPU, BY_LIVE_HEAP, BY_RESIDENT, MOVER_KINDS } mover_kind;

/* Begins as all zeroes. */
typedef struct {
    stinti_profile tree; /* the latest checkpoint's stacks, as regions; its one component is their weight */
    ranking gains;       /* its regions, by what their `self` has gained */
} movers;

/* Moves on to the next checkpoint, which need not have stacks. */
void advance_movers(movers *stacks, mover_kind kind, const stinti_profile *profile);

#endif
