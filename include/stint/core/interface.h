/* The functions that a program calls. */
#ifndef STINTI_CORE_INTERFACE_H
#define STINTI_CORE_INTERFACE_H

#include "records.h"
#include "scope.h"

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

STINTI_HOT void stinti_begin_by_runtime(const char *label, stinti_site site) {
    stinti_thread *thread = stinti_attached_thread();
    if (STINTI_UNLIKELY(stinti_is_off(thread)))
        thread->ignored_begins++;
    else
        stinti_runtime()->begin(thread, label, site);
}

STINTI_HOT void stinti_end_by_runtime(const char *label, int64_t now) {
    stinti_thread *thread = stinti_attached_thread();
    if (STINTI_UNLIKELY(stinti_is_off(thread) && thread->ignored_begins))
        thread->ignored_begins--;
    else if (thread)
        stinti_runtime()->end(thread, label, now);
}

STINTI_AT_CALL_SITE void stinti_begin_here(const char *label, stinti_site site) {
    if (!stinti_begin_inline(label)) stinti_begin_by_runtime(label, site);
}

STINTI_AT_CALL_SITE void stinti_end_here(const char *label) {
    int64_t now = STINT_UNAVAILABLE;
    if (!stinti_end_inline(label, &now)) stinti_end_by_runtime(label, now);
}

/* A region without a handle, which measures the `components` option. The functions are for their addresses:
 * below -O2, gcc refuses to call one that is always inlined through a pointer that it can see through. */
STINTI_INLINE void stint_begin(const char *label) { stinti_begin_here(label, stinti_no_site()); }
STINTI_INLINE void stint_end(const char *label) { stinti_end_here(label); }

/* Notes a number under the current region. */
STINTI_INLINE void stint_value(const char *name, double value) {
    stinti_thread *thread = stinti_attached_thread();
    if (thread && !stinti_is_off(thread)) stinti_runtime()->note_value(thread, name, value);
}

#ifdef __cplusplus
/* Each stays one call, so that `::` may stand before it. */
STINTI_ALWAYS_INLINE STINTI_CONSTEXPR void stinti_begin_text(const char *label, const char *file,
                                                             uint32_t line) {
    if (!STINTI_IS_COMPILING) stinti_begin_here(label, stinti_site_at(file, line, STINTI_OF_HANDLE, NULL));
}
STINTI_ALWAYS_INLINE STINTI_CONSTEXPR void stinti_end_text(const char *label) {
    if (!STINTI_IS_COMPILING) stinti_end_here(label);
}
STINTI_ALWAYS_INLINE STINTI_CONSTEXPR void stinti_note_text(const char *name, double value) {
    if (!STINTI_IS_COMPILING) stint_value(name, value);
}
#define STINTI_TEXT_IF_RUNNING(...) \
    STINTI_AT_RUN_TIME(nullptr, static_cast<const char *>(STINTI_TEXT(__VA_ARGS__)))
#define stint_begin(...) stinti_begin_text(STINTI_TEXT_IF_RUNNING(__VA_ARGS__), __FILE__, __LINE__)
#define stint_end(...) stinti_end_text(STINTI_TEXT_IF_RUNNING(__VA_ARGS__))
#define stint_value(name, ...) stinti_note_text(STINTI_TEXT_IF_RUNNING(name), __VA_ARGS__)
#else
#define stint_begin(...) stinti_begin_here(__VA_ARGS__, STINTI_CALL_SITE)
#define stint_end(...) stinti_end_here(__VA_ARGS__)
#endif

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

/* Hands the same to a function, as "text" or "json". Gives 0 on success. */
STINTI_INLINE int stint_write_to(void (*stinti_take)(void *context, const char *bytes, size_t size),
                                 void *context, const char *format) {
    return stinti_runtime()->write_to(stinti_take, context, format);
}

/* The figures so far of a component or value in a region, such as "solve > iteration". -1 if it has none. */
STINTI_INLINE int stint_query(const char *path, const char *name, stint_stats *stats) {
    return stinti_runtime()->query(path, name, stats);
}

/* Forgets all that was measured. Regions that are open go on, from now. */
STINTI_INLINE void stint_reset(void) { stinti_runtime()->reset(); }

#endif
