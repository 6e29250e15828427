/* Reads a profile file for a command. */
#ifndef STINT_READ_READ_H
#define STINT_READ_READ_H

#include <stint/profile/profile.h>

/* Initialises `into` and fills it from the file, or from stdin for "-". On failure it prints the file, the
 * place and the cause. Either way, stinti_profile_release may follow; after a failure it need not. */
bool read_profile(const char *path, stinti_profile *into);

#endif
