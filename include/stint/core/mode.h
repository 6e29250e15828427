/* Which parts of stint this file of the program gets. */
#ifndef STINTI_CORE_MODE_H
#define STINTI_CORE_MODE_H

#include "../os/platform.h"

#define STINT_VERSION "1.0.0"

/* Modules share a runtime only where this number agrees. Raise it with any change to a struct or service that
 * core/ declares. */
#ifndef STINTI_ABI_VERSION
#define STINTI_ABI_VERSION 1
#endif

#if defined(STINT_DISABLE)
#define STINTI_DISABLED
#elif defined(STINTI_OS_NONE)
#pragma message("stint does not support this system, and measures nothing")
#define STINTI_DISABLED
#elif !defined(STINT_EXTERN) || defined(STINT_IMPLEMENTATION)
#define STINTI_HAS_RUNTIME
#endif

#endif
