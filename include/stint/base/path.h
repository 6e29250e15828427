/* The parts of a file's path. */
#ifndef STINTI_BASE_PATH_H
#define STINTI_BASE_PATH_H

#include "compiler.h"

#include <string.h>

STINTI_LOCAL const char *stinti_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
