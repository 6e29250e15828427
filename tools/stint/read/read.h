/* Reads a profile file for a command. */
#ifndef STINT_READ_READ_H
#define STINT_READ_READ_H

#include <stint/profile/profile.h>

#include <stdio.h>

/* Initialises `into` and fills it from the file, or from stdin for "-". On failure it prints the file, the
 * place and the cause. Either way, stinti_profile_release may follow; after a failure it need not. */
bool read_profile(const char *path, stinti_profile *into);

enum { READ_ERROR_ROOM = 8192 };

/* The same for a file that is open, and called `name`. It puts the message into `error`. */
bool read_open_profile(FILE *file, const char *name, stinti_profile *into, char error[READ_ERROR_ROOM]);

#endif
