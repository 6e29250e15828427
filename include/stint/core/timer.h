/* The fast path: a region that measures wall_clock alone, when it is the one that was expected. */
#ifndef STINTI_CORE_TIMER_H
#define STINTI_CORE_TIMER_H

#include "module.h"

#ifndef STINTI_DISABLED

STINTI_ALWAYS_INLINE bool stinti_is_plain(const stinti_thread *thread) {
    return STINTI_LIKELY(thread && !STINTI_PEEK(thread->detours));
}

STINTI_ALWAYS_INLINE bool stinti_is_off(const stinti_thread *thread) {
    return thread && STINTI_PEEK(thread->detours) & STINTI_OFF;
}

STINTI_ALWAYS_INLINE bool stinti_word_matches(const char *kept, const char *literal, size_t at) {
    size_t size = __builtin_strlen(literal) + 1;
    return at >= size || !__builtin_memcmp(kept + at, literal + at, size - at < 8 ? size - at : 8);
}

STINTI_ALWAYS_INLINE bool stinti_has_label(const stinti_node *node, const char *label) {
    if (STINTI_UNLIKELY(!label)) return false;
    /* A literal is compared without a call, and never past the word in which the kept label ends. */
    if (__builtin_constant_p(__builtin_strlen(label)) && __builtin_strlen(label) < 24)
        return STINTI_LIKELY(stinti_word_matches(node->label, label, 0) &&
                             stinti_word_matches(node->label, label, 8) &&
                             stinti_word_matches(node->label, label, 16));
    return STINTI_LIKELY(!__builtin_strcmp(node->label, label));
}

STINTI_ALWAYS_INLINE stinti_node *stinti_expected(stinti_thread *thread, stinti_bundle *bundle,
                                                  const char *label) {
    stinti_node *node = stinti_is_plain(thread) ? stinti_guess(thread, STINTI_PEEK(bundle->plan)) : NULL;
    return node && stinti_has_label(node, label) ? node : NULL;
}

/* Gives the tick at which it started, if the lap is measured. */
STINTI_ALWAYS_INLINE int64_t stinti_timer_start(stinti_thread *thread, stinti_bundle *bundle,
                                                const char *label, stinti_lap *lap) {
    stinti_node *node = stinti_expected(thread, bundle, label);
    if (STINTI_LIKELY(node)) {
        *lap = stinti_enter(thread, node, STINTI_MEASURED);
    } else {
        *lap = stinti_is_off(thread) ? stinti_ignored_lap() : stinti_runtime()->open(bundle, label);
        if (lap->state != STINTI_MEASURED) return STINT_UNAVAILABLE;
    }
    int64_t now = stinti_ticks();
    stinti_stamp(lap, now);
    return now;
}

/* Ends a lap that is STINTI_MEASURED, or says that it was not this thread's to end. */
STINTI_ALWAYS_INLINE bool stinti_timer_stop(stinti_thread *thread, stinti_lap *lap, int64_t started,
                                            int64_t now) {
    if (STINTI_LIKELY(stinti_is_plain(thread) && stinti_is_innermost(thread, lap) &&
                      now < thread->upkeep_due)) {
        stinti_node *node = (stinti_node *)lap->owner;
        int64_t ticks = now - started;
        STINTI_STORE(node->serial, 0);
        if (!stinti_enqueue(stinti_tracks_of(node), ticks))
            stinti_runtime()->spill(thread, stinti_tracks_of(node), stinti_max(ticks, 0));
        STINTI_POKE(thread->last_stop, now);
        stinti_leave(thread, node);
    } else if (!stinti_runtime()->close(&stinti_this_module, *lap, started, now)) {
        return false;
    }
    lap->state = STINTI_STOPPED;
    return true;
}

/* Counts a lap of any bundle without measuring it. */
STINTI_ALWAYS_INLINE stinti_lap stinti_skip(stinti_thread *thread, stinti_node *node) {
    STINTI_POKE(node->laps_to_skip, node->laps_to_skip - 1);
    stinti_lap lap = stinti_enter(thread, node, STINTI_SKIPPED);
    stinti_stamp(&lap, STINT_UNAVAILABLE);
    return lap;
}

/* Ends a lap that is not measured, if that takes no help from the runtime. */
STINTI_ALWAYS_INLINE bool stinti_stop_unmeasured(stinti_thread *thread, stinti_lap *lap) {
    if (lap->state == STINTI_IGNORED) return true;
    if ((lap->state != STINTI_SKIPPED && lap->state != STINTI_NESTED) || !stinti_is_plain(thread) ||
        !stinti_is_innermost(thread, lap))
        return false;
    if (lap->state == STINTI_SKIPPED) {
        stinti_node *node = (stinti_node *)lap->owner;
        STINTI_STORE(node->serial, 0);
        stinti_leave(thread, node);
    }
    lap->state = STINTI_STOPPED;
    return true;
}

#endif

#endif
