/* Names the functions of stripped modules, from files that the recorded program did not have or could not
 * read. */
#ifndef STINT_NAMES_STRIPPED_H
#define STINT_NAMES_STRIPPED_H

#include <stint/profile/profile.h>

/* What it cannot name stays as it is. */
void name_stripped_frames(stinti_profile *profile);

#endif
