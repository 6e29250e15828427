/* What the files of the preloaded library share. Only recorder.c has the runtime. */
#ifndef STINT_RECORD_PRELOAD_PRELOAD_H
#define STINT_RECORD_PRELOAD_PRELOAD_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* The function that ours replaces. Another library's constructor may call ours before we have begun. */
#define NEXT(name) ((__typeof__(name) *)find_next(&next_##name, #name))

static inline uintptr_t find_next(uintptr_t *known, const char *name) {
    return *known ? *known : (*known = (uintptr_t)dlsym(RTLD_NEXT, name));
}

/* recorder.c. All of these are safe in a signal handler, and in a child of vfork. */

/* NULL unless this process is being recorded. */
const char *recording_folder(void);
/* Writes this process's part for the last time, unless `resume_recording` follows. */
void save_last_part(int signal);
void resume_recording(void);
/* Whether it is a forked child that has done next to nothing, as most have when they call exec. */
bool is_fresh_child(void);

/* environment.c */

/* Gives the folder that the environment names, or NULL. */
const char *adopt_environment(void);

typedef int (*starter)(const void *context, char *const *environment);
/* Calls `start` with the environment, changed if need be so that the library is preloaded, or is not. */
int start_with_environment(starter start, const void *context, char *const *environment, bool preloads);

/* exits.c and signals.c */

void watch_exits(void);
void watch_signals(void);

/* These go between libc's and those of <stint/stacks.h>, which has taken the names. */
struct sigaction;
typedef void (*plain_handler)(int number);
int guarded_sigaction(int number, const struct sigaction *action, struct sigaction *previous);
plain_handler guarded_signal(int number, plain_handler handler);

#endif
