/* What a command line says about a process: its part in a build, and a name that a person recognises. */
#ifndef STINT_PROCESSES_NAMES_H
#define STINT_PROCESSES_NAMES_H

#include <stint/profile/profile.h>

typedef enum {
    ROLE_OTHER,
    ROLE_COMPILER, /* assemblers and linkers too */
    ROLE_BUILD_TOOL,
    ROLE_SHELL,
    ROLE_INTERPRETER
} program_role;

program_role role_of_program(const char *path);
program_role role_of_command(const stinti_texts *command);

/* Whether it compiles one partition of gcc's link-time optimisation. */
bool is_link_time_part(const stinti_texts *command);
/* The number after a build tool's -j, or 0. */
uint32_t slots_of_command(const stinti_texts *command);

/* The program, and what it works on: "cc1plus parser.cpp", "ld app", "lto1 app.ltrans0", "python3
 * generate.py", "make". */
const char *short_name(stinti_arena *arena, const stinti_texts *command);

#endif
