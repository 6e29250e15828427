/* The sections that the command can read. */
#ifndef STINT_READ_SECTIONS_H
#define STINT_READ_SECTIONS_H

#include <stint/profile/section.h>

extern const stinti_section_type *const known_sections[];

#endif
