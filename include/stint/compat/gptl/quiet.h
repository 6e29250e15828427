/* Includes stint as a library would, because a GPTL program prints only when it asks to. */
#ifndef STINTI_COMPAT_GPTL_QUIET_H
#define STINTI_COMPAT_GPTL_QUIET_H

#ifdef STINT_QUIET
#include "../../stint.h"
#else
#define STINT_QUIET
#include "../../stint.h"
#undef STINT_QUIET
#endif

#endif
