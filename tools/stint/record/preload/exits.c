/* The ways out of a program that run no destructor, and the ways into the next one. */
#include "preload.h"

#include <stint/interpose/next.h>

#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define NEXT(name) STINTI_NEXT(name, name)

static void note_quick_exit(void) { note_ending(PROCESS_EXITS); }

void watch_exits(void) { at_quick_exit(note_quick_exit); }

STINTI_INTERPOSE("_exit", void our_exit(int status)) {
    note_ending(PROCESS_EXITS);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

STINTI_INTERPOSE("_Exit", void our_c99_exit(int status)) { our_exit(status); }

/* Its parent leaves by libc's own _exit. */
STINTI_INTERPOSE("daemon", int our_daemon(int keeps_folder, int keeps_streams)) {
    note_ending(PROCESS_EXITS);
    int result = NEXT(daemon)(keeps_folder, keeps_streams);
    note_ending(PROCESS_RUNS);
    return result;
}

typedef struct {
    const char *name; /* NULL for the descriptor's file */
    char *const *words;
    bool searches, spawns;
    int descriptor;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} program;

static int call_libc(const void *context, char *const *environment) {
    const program *next = context;
    if (next->spawns)
        return (next->searches ? NEXT(posix_spawnp) : NEXT(posix_spawn))(
            next->child, next->name, next->actions, next->attributes, next->words, environment);
    if (!next->name) return NEXT(fexecve)(next->descriptor, next->words, environment);
    return (next->searches ? NEXT(execvpe) : NEXT(execve))(next->name, next->words, environment);
}

static int start(program next, char *const *environment) {
    if (!is_recording() || present_standby() == FOR_CHECKER) return call_libc(&next, environment);
    int saved = errno;
    bool is_wanted = is_pool_open();
    obstacle found = !is_wanted || !next.name ? IS_GO_BETWEEN
                     : present_standby()      ? IS_FILTERED
                                              : find_obstacle(next.name, next.searches);
    /* A shell tries each folder of the PATH in turn. */
    bool is_there = found != IS_MISSING;
    bool is_in_reach =
        is_wanted && !present_standby() && (!is_there || (can_read_library() && clear_way_to_pool()));
    if (!is_in_reach && !found) found = IS_OUT_OF_REACH;
    if (found < OBSTACLES) count_launch(next.name, found, 1);
    if (is_there && !next.spawns) note_ending(PROCESS_EXECS);
    bool has_hidden_mask = is_there && reveal_mask();
    errno = saved;
    int result = start_with_environment(call_libc, &next, environment, is_in_reach && may_preload(found));
    if (has_hidden_mask) hide_mask();
    if (result && found < OBSTACLES) count_launch(next.name, found, -1);
    if (is_there && !next.spawns) note_ending(PROCESS_RUNS);
    return result;
}

STINTI_INTERPOSE("execve", int our_execve(const char *path, char *const words[], char *const environment[])) {
    return start((program){.name = path, .words = words}, environment);
}

STINTI_INTERPOSE("execvpe",
                 int our_execvpe(const char *name, char *const words[], char *const environment[])) {
    return start((program){.name = name, .words = words, .searches = true}, environment);
}

STINTI_INTERPOSE("fexecve", int our_fexecve(int descriptor, char *const words[], char *const environment[])) {
    return start((program){.words = words, .descriptor = descriptor}, environment);
}

STINTI_INTERPOSE("execv", int our_execv(const char *path, char *const words[])) {
    return our_execve(path, words, environ);
}
STINTI_INTERPOSE("execvp", int our_execvp(const char *name, char *const words[])) {
    return our_execvpe(name, words, environ);
}

static int start_with_list(program next, const char *first, va_list rest, bool has_environment) {
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *)) count++;
    va_end(counted);
    char *words[count + 1];
    words[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) words[i] = va_arg(rest, char *);
    next.words = words;
    return start(next, has_environment ? va_arg(rest, char *const *) : environ);
}

#define LISTED_EXEC(function, it_searches, has_environment)                                     \
    STINTI_INTERPOSE(#function, int our_##function(const char *name, const char *first, ...)) { \
        va_list rest;                                                                           \
        va_start(rest, first);                                                                  \
        const program next = {.name = name, .searches = (it_searches)};                         \
        int result = start_with_list(next, first, rest, has_environment);                       \
        va_end(rest);                                                                           \
        return result;                                                                          \
    }

LISTED_EXEC(execl, false, false)
LISTED_EXEC(execlp, true, false)
LISTED_EXEC(execle, false, true)

STINTI_INTERPOSE("posix_spawn", int our_posix_spawn(pid_t *child, const char *path,
                                                    const posix_spawn_file_actions_t *actions,
                                                    const posix_spawnattr_t *attributes, char *const words[],
                                                    char *const environment[])) {
    return start((program){path, words, false, true, -1, child, actions, attributes}, environment);
}

STINTI_INTERPOSE("posix_spawnp", int our_posix_spawnp(pid_t *child, const char *name,
                                                      const posix_spawn_file_actions_t *actions,
                                                      const posix_spawnattr_t *attributes,
                                                      char *const words[], char *const environment[])) {
    return start((program){name, words, true, true, -1, child, actions, attributes}, environment);
}
