/* Parts of a path. */
#ifndef STINT_COMMON_PATHS_H
#define STINT_COMMON_PATHS_H

#include <string.h>

/* Only glibc has a basename that leaves its argument alone. */
static inline const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

#endif
