/* Turns the file's ids and names into the profile's indices. */
#ifndef STINT_READ_LINK_H
#define STINT_READ_LINK_H

#include "draft.h"

/* Moves the regions into the profile, parents first, resolves every reference, and checks the whole. */
void link_draft(profile_draft *draft);

#endif
