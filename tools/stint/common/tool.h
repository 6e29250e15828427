/* Runs another program as a filter, once for all that is asked of it. */
#ifndef STINT_COMMON_TOOL_H
#define STINT_COMMON_TOOL_H

#include <stint/base/arena.h>
#include <stint/elf/file.h>

enum { TOOL_FAILED = -1 };

/* Gives 0, an errno value (ENOENT if the program is not on the PATH), or TOOL_FAILED. `output` is in the
 * arena, may be written to, and has a NUL after it. The program is given no server to fetch debug files from.
 */
int run_tool(stinti_arena *arena, char *const *words, stinti_bytes input, stinti_bytes *output);

const char *describe_tool_error(int error);

#endif
