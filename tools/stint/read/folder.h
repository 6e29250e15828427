/* The profiles that a name on the command line stands for. */
#ifndef STINT_READ_FOLDER_H
#define STINT_READ_FOLDER_H

#include <stint/profile/run.h>

/* Adds `path` itself, or for a folder its profiles in name order. Gives false after saying why. */
bool list_profiles(stinti_arena *arena, const char *path, stinti_texts *paths);

#endif
