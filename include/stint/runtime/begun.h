/* stint_begin and stint_end: the thread keeps the handles, newest first, and finds them by label. */
#ifndef STINTI_RUNTIME_BEGUN_H
#define STINTI_RUNTIME_BEGUN_H

#include "chosen.h"
#include "stop.h"

typedef struct stinti_begun {
    struct stinti_begun *older;
    stinti_bundle *bundle;
    stinti_lap lap;
    uint64_t label_hash; /* for a lap that is ignored, and so has no path */
    uint64_t repeats;    /* further begins just like it, which measure nothing either */
    bool is_passed_over; /* an older one was ended first */
    stint_meter wall, *meters;
} stinti_begun;

/* Handles that longjmp left behind are dropped, except the latest, which may only be overlapping. */
enum { STINTI_KEPT_STRANDED = 256, STINTI_BEGUN_LIMIT = 1 << 20 };

STINTI_INLINE uint64_t stinti_label_hash(const char *label) {
    return stinti_hash_text(0, label, strlen(label));
}

STINTI_ALWAYS_INLINE void stinti_drop_begun(stinti_seat *seat, stinti_begun **link) {
    stinti_begun *begun = *link;
    *link = begun->older;
    begun->older = seat->spare_begun;
    seat->spare_begun = begun;
}

STINTI_LOCAL bool stinti_is_left_behind(const stinti_seat *seat, const stinti_begun *begun) {
    return begun->is_passed_over ||
           (begun->lap.path && stinti_standing_of(seat, &begun->lap) == STINTI_IS_STRANDED);
}

STINTI_NEVER_INLINE stinti_begun *stinti_new_begun(stinti_seat *seat) {
    if (seat->begun_count >= seat->begun_limit + 2 * STINTI_KEPT_STRANDED) {
        uint32_t kept = 0, stranded = 0;
        for (stinti_begun **link = &seat->begun; *link;) {
            if (stinti_is_left_behind(seat, *link) && ++stranded > STINTI_KEPT_STRANDED) {
                stinti_drop_begun(seat, link);
            } else {
                link = &(*link)->older;
                kept++;
            }
        }
        if (stranded <= STINTI_KEPT_STRANDED + kept / 2) seat->begun_limit = 2 * kept;
    }
    if (!seat->spare_begun && seat->begun_count < STINTI_BEGUN_LIMIT &&
        (seat->spare_begun = STINTI_NEW(&seat->nodes.arena, stinti_begun, 1)))
        seat->begun_count++;
    return seat->spare_begun;
}

STINTI_ALWAYS_INLINE void stinti_push_begun(stinti_seat *seat, stinti_begun *begun, stinti_bundle *bundle) {
    seat->spare_begun = begun->older;
    begun->older = seat->begun;
    begun->bundle = bundle;
    begun->repeats = 0;
    begun->is_passed_over = false;
    seat->begun = begun;
}

STINTI_NEVER_INLINE void stinti_begin_slowly(stinti_seat *seat, stinti_bundle *bundle, const char *label) {
    stinti_begun *begun = !seat || !bundle    ? NULL
                          : seat->spare_begun ? seat->spare_begun
                                              : stinti_new_begun(seat);
    if (begun && !bundle->plan->is_timer && !begun->meters &&
        !(begun->meters = STINTI_NEW(&seat->nodes.arena, stint_meter, STINTI_BUNDLE_LIMIT)))
        begun = NULL;
    if (!begun) {
        if (stinti_is_on())
            stinti_omit(seat && seat->begun_count == STINTI_BEGUN_LIMIT ? STINTI_TOO_DEEP : STINTI_NO_MEMORY);
        if (seat) seat->thread.ignored_begins++;
        return;
    }
    stinti_request request = {bundle, stinti_label_or_stand_in(label), STINTI_HERE, NULL, 0};
    stinti_push_begun(seat, begun, bundle);
    stinti_start(&request, &begun->lap, bundle->plan->is_timer ? &begun->wall : begun->meters);
    if (stinti_is_measured(&begun->lap)) return;
    stinti_begun *older = begun->older;
    begun->label_hash = stinti_label_hash(request.label);
    if (!older || older->is_passed_over || older->lap.state != begun->lap.state ||
        older->lap.serial != begun->lap.serial || older->label_hash != begun->label_hash)
        return;
    older->repeats++;
    stinti_drop_begun(seat, &seat->begun);
}

STINTI_HOT void stinti_begin(stinti_thread *thread, const char *label) {
    stinti_seat *seat = stinti_seat_of(thread);
    stinti_bundle *bundle = stinti_chosen_bundle();
    stinti_node *node = bundle && bundle->plan->is_timer ? stinti_expected(thread, bundle, label) : NULL;
    if (STINTI_UNLIKELY(!node || !seat->spare_begun)) {
        stinti_begin_slowly(seat, bundle, label);
        return;
    }
    stinti_begun *begun = seat->spare_begun;
    stinti_push_begun(seat, begun, bundle);
    begun->lap = stinti_enter(thread, node, STINTI_MEASURED);
    stinti_stamp(&begun->lap, begun->wall.value = stinti_ticks());
}

/* The newest with this label, and one that is still running before one that was left behind. */
STINTI_LOCAL stinti_begun **stinti_find_begun(stinti_seat *seat, const char *label) {
    uint64_t hash = stinti_label_hash(label);
    stinti_begun **fallback = NULL;
    for (stinti_begun **link = &seat->begun; *link; link = &(*link)->older) {
        const stinti_begun *begun = *link;
        if (begun->lap.path ? strcmp(stinti_label_of(begun->lap.path), label) != 0
                            : begun->label_hash != hash)
            continue;
        if (!stinti_is_left_behind(seat, begun)) return link;
        if (!fallback) fallback = link;
    }
    return fallback;
}

STINTI_NEVER_INLINE void stinti_end_slowly(stinti_seat *seat, const char *label, int64_t now) {
    stinti_begun **link = stinti_find_begun(seat, label = stinti_label_or_stand_in(label));
    if (!link) {
        if (seat->thread.ignored_begins)
            seat->thread.ignored_begins--;
        else
            stinti_warn("ignored stint_end of ", label, ", which has no stint_begin on this thread");
        return;
    }
    stinti_begun *begun = *link;
    if (begun->lap.path && !stinti_is_left_behind(seat, begun))
        for (stinti_begun *newer = seat->begun; newer != begun; newer = newer->older)
            newer->is_passed_over = true;
    if (!begun->bundle->plan->is_timer)
        stinti_finish(seat, begun->bundle, &begun->lap, begun->meters, now);
    else
        stinti_close(&stinti_this_module, begun->lap, begun->wall.value, now);
    if (begun->repeats)
        begun->repeats--;
    else
        stinti_drop_begun(seat, link);
}

STINTI_HOT void stinti_end(stinti_thread *thread, const char *label) {
    int64_t now = stinti_ticks();
    stinti_seat *seat = stinti_seat_of(thread);
    stinti_begun *begun = seat->begun;
    if (STINTI_LIKELY(begun && begun->lap.state == STINTI_MEASURED &&
                      stinti_is_innermost(thread, &begun->lap) && thread->current->plan->is_timer &&
                      stinti_has_label(thread->current, label))) {
        stinti_timer_stop(thread, &begun->lap, begun->wall.value, now);
        stinti_drop_begun(seat, &seat->begun);
    } else {
        stinti_end_slowly(seat, label, now);
    }
}

#endif
