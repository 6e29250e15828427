/* Source lines and inlined functions for the addresses of a module, from binutils' addr2line. */
#ifndef STINT_LINES_LINES_H
#define STINT_LINES_LINES_H

#include <stint/base/arena.h>
#include <stint/elf/file.h>

typedef struct {
    const char *function; /* spelled; NULL if it is not known */
    const char *file;     /* NULL if it is not known */
    uint32_t line;        /* 0 if it is not known */
} source_frame;

/* The innermost inlined function is first, and the one that they are all in is last. It is empty for an
 * address without debug information, whose name from the symbols then stands. */
typedef STINTI_LIST(source_frame) source_frames;

/* Only the first fills the frames. The others have been complained of, and after NO_ADDR2LINE there is no
 * point in asking about another module. */
typedef enum {
    LINES_FOUND,
    LINES_NO_DEBUG_INFORMATION, /* but for this one, which is usual for the system's libraries */
    LINES_WRONG_FILE,
    LINES_NO_ADDR2LINE,
    LINES_FAILED
} lines_result;

/* Gives `frames[i]` for `addresses[i]`, with one run of addr2line. The addresses are as the file has them:
 * without the bias, and for a return address the byte before it. */
lines_result find_lines(stinti_arena *arena, const char *path, stinti_bytes build_id,
                        const uint64_t *addresses, size_t count, source_frames *frames);

#endif
