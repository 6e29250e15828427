/* The scopes and functions that a program calls. */
#ifndef STINTI_CORE_INTERFACE_H
#define STINTI_CORE_INTERFACE_H

#include "bundle.h"
#include "records.h"

#define STINT_FUNCTION(name) STINT_SCOPE(name, __func__)

#ifndef STINTI_DISABLED

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a type */
#define STINTI_SCOPE_VARIABLE STINTI_JOIN(stinti_scope_, STINTI_NEW_NUMBER)

/* A region that lasts until the block is left. */
#define STINT_SCOPE(name, label) STINTI_SCOPE(name, STINTI_SCOPE_VARIABLE, label)
/* The cleanup is the pointer's, so that it does not run if working out the label throws. */
#define STINTI_SCOPE(name, handle, label)                                                            \
    name handle,                                                                                     \
        *STINTI_JOIN(handle, _opened) __attribute__((cleanup(stinti_scope_end_of_##name), unused)) = \
            stinti_scope_of_##name(&handle, label)

/* The same under a place from stint_here, which may be another thread's. */
#define STINT_SCOPE_AT(name, place, label) \
    name STINTI_SCOPE_VARIABLE __attribute__((cleanup(name##_stop), unused)) = name##_start_at(place, label)

/* Counts every lap, measures about one in `n`, and marks its totals as estimates. */
#define STINT_SCOPE_EVERY(name, label, n) STINTI_SCOPE_EVERY(name, STINTI_SCOPE_VARIABLE, label, n)
#define STINTI_SCOPE_EVERY(name, handle, label, n)                                                           \
    name handle;                                                                                             \
    stinti_hot_scope STINTI_JOIN(handle, _opened) __attribute__((cleanup(stinti_close_hot_scope), unused)) = \
        stinti_hot_scope_of_##name(&handle, label, (int64_t)(n))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The current region. It stays valid for the life of the process, on any thread. */
STINTI_INLINE stint_place stint_here(void) { return stinti_runtime()->here(); }

/* Samples the gauges of every region that is open on this thread. */
STINTI_INLINE void stint_sample(void) {
    stinti_thread *thread = stinti_attached_thread();
    if (thread && !stinti_is_off(thread)) stinti_runtime()->sample_all(thread);
}

/* The same, at most that often. */
STINTI_INLINE void stint_sample_every(double seconds) {
    stinti_thread *thread = stinti_attached_thread();
    if (STINTI_LIKELY(thread && thread->samples_to_skip && thread->tight_region == thread->current))
        thread->samples_to_skip--;
    else if (thread && !stinti_is_off(thread))
        stinti_runtime()->sample_if_due(thread, seconds);
}

STINTI_HOT void stinti_begin_by_runtime(const char *label) {
    stinti_thread *thread = stinti_attached_thread();
    if (STINTI_UNLIKELY(stinti_is_off(thread)))
        thread->ignored_begins++;
    else
        stinti_runtime()->begin(thread, label);
}

STINTI_HOT void stinti_end_by_runtime(const char *label, int64_t now) {
    stinti_thread *thread = stinti_attached_thread();
    if (STINTI_UNLIKELY(stinti_is_off(thread) && thread->ignored_begins))
        thread->ignored_begins--;
    else if (thread)
        stinti_runtime()->end(thread, label, now);
}

STINTI_AT_CALL_SITE void stinti_begin_here(const char *label) {
    if (!stinti_begin_inline(label)) stinti_begin_by_runtime(label);
}

STINTI_AT_CALL_SITE void stinti_end_here(const char *label) {
    int64_t now = STINT_UNAVAILABLE;
    if (!stinti_end_inline(label, &now)) stinti_end_by_runtime(label, now);
}

/* A region without a handle, which measures the `components` option. The functions are for their addresses:
 * below -O2, gcc refuses to call one that is always inlined through a pointer that it can see through. */
STINTI_INLINE void stint_begin(const char *label) { stinti_begin_here(label); }
STINTI_INLINE void stint_end(const char *label) { stinti_end_here(label); }
#define stint_begin(...) stinti_begin_here(__VA_ARGS__)
#define stint_end(...) stinti_end_here(__VA_ARGS__)

/* Ends a window, such as a time step. */
STINTI_INLINE void stint_mark(void) { stinti_runtime()->mark(); }

/* Sets an option, unless the environment has. Gives 0 on success. */
STINTI_INLINE int stint_set(const char *option, const char *value) {
    return stinti_runtime()->set(option, value);
}

/* Labels the run, for `stint study`, unless the environment has given that key. Gives 0 on success. */
STINTI_INLINE int stint_tag(const char *key, const char *value) { return stinti_runtime()->tag(key, value); }

/* Writes the profile as it stands; NULL stands for the `output` option. Gives 0 on success. */
STINTI_INLINE int stint_write(const char *destination) { return stinti_runtime()->write(destination); }

#else

/* Checks an argument and counts as a use of it, without evaluating it. */
#define STINTI_MENTION(argument) (0 ? (void)(argument) : (void)0)

#define STINT_SCOPE(name, label) \
    STINTI_MENTION(label);       \
    (void)sizeof(name)
#define STINT_SCOPE_AT(name, place, label) \
    STINTI_MENTION(place);                 \
    STINT_SCOPE(name, label)
#define STINT_SCOPE_EVERY(name, label, n) \
    STINTI_MENTION(n);                    \
    STINT_SCOPE(name, label)

STINTI_ALWAYS_INLINE stint_place stint_here(void) { return NULL; }
STINTI_INLINE void stint_sample(void) {}
STINTI_INLINE void stint_sample_every(double seconds STINTI_UNUSED) {}
STINTI_INLINE void stint_begin(const char *label STINTI_UNUSED) {}
STINTI_INLINE void stint_end(const char *label STINTI_UNUSED) {}
STINTI_INLINE void stint_mark(void) {}
STINTI_INLINE int stint_set(const char *option STINTI_UNUSED, const char *value STINTI_UNUSED) { return 0; }
STINTI_INLINE int stint_tag(const char *key STINTI_UNUSED, const char *value STINTI_UNUSED) { return 0; }
STINTI_INLINE int stint_write(const char *destination STINTI_UNUSED) { return 0; }

#define stint_begin(label) STINTI_MENTION(label)
#define stint_end(label) STINTI_MENTION(label)

#endif

#endif
