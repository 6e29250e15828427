/* Whether tracing could change what a process does, judged by the symbols of the files that it has mapped. */
#ifndef STINT_RUN_LINUX_PROGRAM_H
#define STINT_RUN_LINUX_PROGRAM_H

enum {
    PROGRAM_OPAQUE = 1,    /* static, unreadable, or still being loaded */
    PROGRAM_SANITIZED = 2, /* LeakSanitizer traces its own process, and a process has one tracer */
    PROGRAM_DEBUGS = 4,    /* it calls ptrace */
    PROGRAM_EXECS = 8,     /* it might become a set-uid program, which gains no privileges while traced */
    PROGRAM_COMPILES = 16, /* it is named as a compiler, an assembler or a linker is */
    PROGRAM_WAITS = 32     /* it makes a call that any signal to a traced process ends with EINTR */
};

unsigned inspect_program(int process);

#endif
