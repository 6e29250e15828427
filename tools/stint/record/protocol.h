/* What `stint record` and the library that it preloads agree on. */
#ifndef STINT_RECORD_PROTOCOL_H
#define STINT_RECORD_PROTOCOL_H

/* The folder in which each process leaves its profile, a "part". */
#define FOLDER_VARIABLE "STINT_RECORD"
/* Set where a program was meant to get neither that nor our LD_PRELOAD: it is to remove all three. */
#define HIDE_VARIABLE "STINT_RECORD_HIDDEN"

#define PART_SUFFIX ".json"
/* An empty file "unrecorded-2-su" says that obstacle 2 kept the library out of a program called su. */
#define OBSTACLE_PREFIX "unrecorded-"

enum { FOLDER_ROOM = 256, PART_PATH_ROOM = FOLDER_ROOM + 256 };

#endif
