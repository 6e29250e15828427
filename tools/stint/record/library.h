/* The library that is preloaded. */
#ifndef STINT_RECORD_LIBRARY_H
#define STINT_RECORD_LIBRARY_H

#include <stdbool.h>

/* Puts it at the front of LD_PRELOAD. False after a message. */
bool preload_library(bool without_heap);

#endif
