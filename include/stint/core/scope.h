/* Regions that last until their block is left. */
#ifndef STINTI_CORE_SCOPE_H
#define STINTI_CORE_SCOPE_H

#include "../os/coarse_clock.h"
#include "bundle.h"
#include "label.h"

/* Nobody can see a scope's meters, so its handle is made in place and has no more of them set than it needs.
 * What ends it is a second variable, which does not come to life if working out the label throws. */
typedef struct {
    stinti_bundle *bundle;
    stinti_lap *lap;
    stint_meter *meters;
    bool is_timer;
} stinti_scope;

STINTI_AT_CALL_SITE stinti_scope stinti_open_scope(stinti_bundle *bundle, stinti_lap *lap,
                                                   stint_meter *meters, bool is_timer, const char *label,
                                                   stinti_site site) {
    stinti_scope scope = {bundle, lap, meters, is_timer};
    if (is_timer)
        meters->value = stinti_begin_timer(bundle, label, site, lap);
    else
        stinti_start_handle(bundle, lap, meters, label, site);
    return scope;
}

STINTI_INLINE stinti_scope stinti_open_scope_elsewhere(stinti_bundle *bundle, stinti_lap *lap,
                                                       stint_meter *meters, bool is_timer,
                                                       stinti_start_kind kind, stint_place place,
                                                       const char *label, stinti_site site) {
    stinti_scope scope = {bundle, lap, meters, is_timer && kind != STINTI_ASYNC};
    stinti_request_start(bundle, lap, meters, kind, place, 0, label, site);
    return scope;
}

STINTI_AT_CALL_SITE void stinti_close_scope(const stinti_scope *scope) {
    if (scope->is_timer && STINTI_LIKELY(scope->lap->state == STINTI_MEASURED)) {
        stinti_end_timer(scope->lap, scope->meters->value);
    } else if (scope->is_timer && scope->lap->state != STINTI_IGNORED) {
        stinti_lap copy = *scope->lap;
        stinti_request_stop(scope->bundle, &copy, NULL);
    } else if (scope->lap->state != STINTI_IGNORED) {
        stinti_request_stop(scope->bundle, scope->lap, scope->meters);
    }
}

/* A skipped lap stays in registers, and only a measured one uses the handle. A skipped one still looks at the
 * coarse clock, or a rare long lap would be missed. */
typedef struct {
    stinti_lap skipped;
    stinti_scope scope;
    int64_t coarse_start;
} stinti_hot_scope;

STINTI_AT_CALL_SITE stinti_hot_scope stinti_open_hot_scope(stinti_bundle *bundle, stinti_lap *lap,
                                                           stint_meter *meters, int64_t every,
                                                           const char *label, stinti_site site) {
    stinti_thread *thread = stinti_this_thread;
    stinti_node *node = stinti_expected(thread, bundle, label);
    stinti_hot_scope hot = {stinti_ignored_lap(), {bundle, lap, meters, false}, 0};
    if (STINTI_LIKELY(node && node->laps_to_skip)) {
        hot.skipped = stinti_skip(thread, node);
    } else if (stinti_is_off(thread)) {
        lap->state = STINTI_IGNORED;
    } else {
        stinti_request_start(bundle, lap, meters, STINTI_EVERY, NULL, every, label, site);
        if (lap->state == STINTI_SKIPPED) hot.skipped = *lap;
    }
    if (hot.skipped.state == STINTI_SKIPPED) hot.coarse_start = stinti_os_coarse_time();
    return hot;
}

STINTI_AT_CALL_SITE void stinti_close_hot_scope(const stinti_hot_scope *hot) {
    if (STINTI_LIKELY(hot->skipped.state == STINTI_SKIPPED)) {
        int64_t coarse = stinti_os_coarse_time() - hot->coarse_start;
        stinti_lap lap = hot->skipped;
        if (STINTI_UNLIKELY(coarse)) stinti_runtime()->notice_lap(stinti_this_thread, lap.serial, coarse);
        if (STINTI_LIKELY(stinti_stop_unmeasured(stinti_this_thread, &lap))) return;
        *hot->scope.lap = lap;
    }
    stinti_close_scope(&hot->scope);
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#ifdef __cplusplus

#define STINTI_DEFINE_GUARD(kind)                                                                            \
    struct stinti_##kind##_guard {                                                                           \
        stinti_##kind opened;                                                                                \
        STINTI_INLINE_MEMBER STINTI_CONSTEXPR ~stinti_##kind##_guard() {                                     \
            if (!STINTI_IS_COMPILING) stinti_close_##kind(&opened);                                          \
        }                                                                                                    \
    }
STINTI_DEFINE_GUARD(scope);
STINTI_DEFINE_GUARD(hot_scope);

#define STINTI_GUARD(kind, type, id, ...)                                                                    \
    type id;                                                                                                 \
    stinti_##kind##_guard STINTI_JOIN(id, _guard) STINTI_UNUSED = {                                          \
        STINTI_AT_RUN_TIME(stinti_##kind(), __VA_ARGS__)}

#else

/* gcc lets goto and switch jump past a scope's start, and then ends the scope all the same. It refuses a jump
 * past an array whose size is no constant, and its error gives this name. */
#ifdef __clang__
#define STINTI_FORBID_JUMPS(id)
#else
#define STINTI_FORBID_JUMPS(id)                                                                              \
    typedef char STINTI_JOIN(a_jump_may_not_pass_the_start_of_a_STINT_SCOPE_so_put_it_in_braces_, id)        \
        [((void)0, 1)] STINTI_UNUSED;
#endif

#define STINTI_GUARD(kind, type, id, ...)                                                                    \
    STINTI_DECLARE_ANYWHERE(type id; STINTI_FORBID_JUMPS(id))                                                \
    const stinti_##kind STINTI_JOIN(id, _guard) __attribute__((cleanup(stinti_close_##kind), unused)) =      \
        __VA_ARGS__

#endif

#define STINTI_NEW_ID STINTI_JOIN(stinti_scope_, STINTI_NEW_NUMBER)

#define STINT_SCOPE(name, ...)                                                                               \
    STINTI_SCOPE(STINTI_HANDLE_TYPE(name, name##_stinti), STINTI_NEW_ID, STINTI_TEXT(__VA_ARGS__), STINTI_OF_SCOPE)
#define STINTI_SCOPE(type, id, label, kind)                                                                  \
    STINTI_GUARD(scope, type, id,                                                                            \
                 stinti_open_scope(STINTI_PARTS(type, &id), STINTI_IS_TIMER(type), label, STINTI_SCOPE_SITE(kind)))

/* A scope that is labelled with the function's name. */
#define STINT_FUNCTION(name) STINTI_FUNCTION(STINTI_HANDLE_TYPE(name, name##_stinti), STINTI_NEW_ID)
#define STINTI_FUNCTION(type, id)                                                                            \
    STINTI_PREPARE_FUNCTION_LABEL(STINTI_JOIN(id, _label))                                                   \
    STINTI_SCOPE(type, id, STINTI_FUNCTION_LABEL(STINTI_JOIN(id, _label)), STINTI_OF_FUNCTION)

/* A scope under a place, which may be another thread's. */
#define STINT_SCOPE_AT(name, place, ...)                                                                     \
    STINTI_SCOPE_ELSEWHERE(STINTI_HANDLE_TYPE(name, name##_stinti), STINTI_NEW_ID, STINTI_AT_PLACE, place, __VA_ARGS__)
/* A scope that never becomes current and may end on any thread, as across co_await. */
#define STINT_SCOPE_ASYNC(name, ...)                                                                         \
    STINTI_SCOPE_ELSEWHERE(STINTI_HANDLE_TYPE(name, name##_stinti), STINTI_NEW_ID, STINTI_ASYNC, NULL, __VA_ARGS__)
#define STINTI_SCOPE_ELSEWHERE(type, id, kind, place, ...)                                                   \
    STINTI_GUARD(scope, type, id,                                                                            \
                 stinti_open_scope_elsewhere(STINTI_PARTS(type, &id), STINTI_IS_TIMER(type), kind, place,    \
                                             STINTI_TEXT(__VA_ARGS__), STINTI_SCOPE_SITE(STINTI_OF_SCOPE)))

/* Counts every lap, measures about one in `n`, and marks its totals as estimates. */
#define STINT_SCOPE_EVERY(name, label, n) STINTI_SCOPE_EVERY(STINTI_HANDLE_TYPE(name, name##_stinti), STINTI_NEW_ID, label, n)
#define STINTI_SCOPE_EVERY(type, id, label, n)                                                               \
    STINTI_GUARD(hot_scope, type, id,                                                                        \
                 stinti_open_hot_scope(STINTI_PARTS(type, &id), (int64_t)(n), STINTI_TEXT(label),            \
                                       STINTI_SCOPE_SITE(STINTI_OF_SCOPE)))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
