/* Builds small modules, and asks binutils about them. */
#ifndef STINT_TESTS_SYMBOLS_TOOLS_H
#define STINT_TESTS_SYMBOLS_TOOLS_H

#include "support.h"

#include <stint/elf/file.h>

extern stinti_arena test_arena;

/* The output of a shell command that must succeed. $SOURCES is the folder programs/. */
const char *shell(const char *command);
void need(const char *command, const char *package);

/* As nm and readelf give them. */
uint64_t address_of(const char *file, const char *symbol);
stinti_bytes build_id_of(const char *file);

/* The path of a library that the compiler would link. */
const char *system_library(const char *name);

#endif
