/* A slot is what -j counts. Most jobs take one; a link with -flto takes one for each part that it runs. */
#ifndef STINT_PROCESSES_SLOTS_H
#define STINT_PROCESSES_SLOTS_H

#include "processes.h"

/* Fills in the jobs' parts and slots, the claims, and the idle stretches. Gives the most slots that jobs and
 * their parts filled at once. */
uint32_t settle_slots(stinti_profile *profile, stinti_arena *scratch);

#endif
