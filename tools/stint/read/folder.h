/* The profiles that a name on the command line stands for. */
#ifndef STINT_READ_FOLDER_H
#define STINT_READ_FOLDER_H

#include <stint/profile/run.h>

/* Adds `path` itself, or for a folder its profiles in the order of their names. Gives false after printing
 * why.
 */
bool list_profiles(stinti_arena *arena, const char *path, stinti_texts *paths);

#endif
