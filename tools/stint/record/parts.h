/* The folder in which each recorded process leaves its profile, and the one profile that they make. */
#ifndef STINT_RECORD_PARTS_H
#define STINT_RECORD_PARTS_H

#include "protocol.h"

#include <stint/profile/profile.h>

/* False after a message. */
bool make_folder(char folder[FOLDER_ROOM]);
void remove_folder(char folder[FOLDER_ROOM]);

/* Initialises `all`. Gives the number of processes whose part is only a checkpoint. */
size_t gather_parts(const char *folder, stinti_profile *all);

/* Puts all that the profile has under one row for its program, with the process's own figures. */
void add_program_row(stinti_profile *profile);

#endif
