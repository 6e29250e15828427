/* Where the command's arenas get their memory. */
#ifndef STINT_COMMON_PAGES_H
#define STINT_COMMON_PAGES_H

#include <stint/base/arena.h>

extern const stinti_pages system_pages;

#endif
