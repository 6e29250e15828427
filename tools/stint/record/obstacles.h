/* Why a program cannot be recorded. All of it is safe in a child of vfork. */
#ifndef STINT_RECORD_OBSTACLES_H
#define STINT_RECORD_OBSTACLES_H

#include <stdbool.h>

/* The loader of a foreign program would complain of the library, or refuse to run with it. */
typedef enum { NO_OBSTACLE, IS_STATIC, IS_PRIVILEGED, IS_FOREIGN, IS_GO, OBSTACLES, IS_MISSING } obstacle;

/* Judges what exec would run for `name`, after a search of the PATH if that is wanted, and leaves word of an
 * obstacle in the folder. */
obstacle note_obstacle(const char *folder, const char *name, bool searches);

#endif
