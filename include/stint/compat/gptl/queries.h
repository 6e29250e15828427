/* Answers a GPTL program's questions from the trees of its threads. */
#ifndef STINTI_COMPAT_GPTL_QUERIES_H
#define STINTI_COMPAT_GPTL_QUERIES_H

#include "names.h"

/* One name on one thread, over its finished laps. Times are seconds, and negative if not measured. */
typedef struct {
    int64_t count;
    bool is_on;
    double clocks[STINTI_GPTL_CLOCKS], latest;
} stinti_gptl_answer;

STINTI_LOCAL bool stinti_gptl_is_inside_itself(const stinti_node *node) {
    for (const stinti_node *outer = node->parent; outer->parent; outer = outer->parent)
        if (!strcmp(outer->label, node->label)) return true;
    return false;
}

/* With the lock held. */
STINTI_LOCAL stinti_gptl_answer stinti_gptl_add_up(const stinti_gptl_timer *timer) {
    stinti_gptl_answer answer = {0, false, {0, 0, 0}, -1};
    int64_t sums[STINTI_GPTL_CLOCKS] = {STINT_UNAVAILABLE, STINT_UNAVAILABLE, STINT_UNAVAILABLE};
    int64_t starts = 0, running = STINTI_PEEK(timer->depth) + STINTI_PEEK(timer->missed),
            latest = STINTI_PEEK(timer->latest);
    for (const stinti_gptl_site *site = timer->sites; site; site = site->next) {
        starts += (int64_t)STINTI_LOAD(site->node->count);
        if (!site->tracks) running += STINTI_LOAD(site->node->serial) != 0;
        if (site->tracks)
            answer.latest = latest == STINTI_GPTL_GIVEN ? (double)STINTI_PEEK(timer->latest_given) / 1e9
                                                        : stinti_gptl_seconds(stinti_max(latest, 0));
        if (stinti_gptl_is_inside_itself(site->node)) continue;
        for (int i = 0; i < STINTI_GPTL_CLOCKS; i++) {
            int64_t sum = stinti_runtime()->sum_in_node(site->node, stinti_gptl_clocks[i]->label);
            if (sum != STINT_UNAVAILABLE) sums[i] = stinti_saturating_add(stinti_max(sums[i], 0), sum);
        }
    }
    answer.count = stinti_max(starts - running, 0);
    answer.is_on = running > 0;
    for (int i = 0; i < STINTI_GPTL_CLOCKS; i++) answer.clocks[i] = sums[i] < 0 ? -1 : (double)sums[i] / 1e9;
    if (sums[0] >= 0)
        answer.clocks[0] = stinti_gptl_seconds(stinti_max(sums[0] - STINTI_PEEK(timer->given_ticks), 0)) +
                           (double)STINTI_PEEK(timer->given) / 1e9;
    return answer;
}

/* Says whether the thread has such a timer. */
STINTI_NEVER_INLINE bool stinti_gptl_read(stinti_gptl_thread *own, const char *name,
                                          stinti_gptl_answer *answer) {
    if (!own || !name || !stinti_gptl_visit(own)) return false;
    const stinti_gptl_timer *timer = *stinti_gptl_link_to(own, name, stinti_gptl_handle_of(name));
    bool is_known = timer && timer->sites;
    if (is_known) *answer = stinti_gptl_add_up(timer);
    stinti_lock_release(&own->lock);
    return is_known;
}

/* A thread that could exist and has timed nothing is NULL. Gives 0, or -1 after an error. */
STINTI_NEVER_INLINE int stinti_gptl_find_thread(const char *call, int number, stinti_gptl_thread **own) {
    stinti_gptl_state *state = stinti_gptl_ready(call);
    if (!state) return -1;
    if (number >= stinti_max(STINTI_LOAD(state->team), state->session.max_threads))
        return stinti_gptl_fail(call, NULL, "there is no thread with that number");
    *own = number < 0                          ? stinti_gptl_here(state)
           : number < STINTI_GPTL_THREAD_LIMIT ? STINTI_LOAD(state->threads[number])
                                               : NULL;
    return 0;
}

/* A program that ends at any error must not end because its user has switched stint off or set a filter. */
STINTI_ALWAYS_INLINE int stinti_gptl_lacks(const char *call, const char *name, const char *cause) {
    const stinti_thread *thread = stinti_attached_thread();
    if (thread && STINTI_PEEK(thread->detours) & (STINTI_OFF | STINTI_FILTERING)) return -1;
    return stinti_gptl_fail(call, name ? name : "(null)", cause);
}

STINTI_NEVER_INLINE int stinti_gptl_ask(const char *call, const char *name, int thread,
                                        stinti_gptl_answer *answer) {
    stinti_gptl_thread *own = NULL;
    if (stinti_gptl_find_thread(call, thread, &own)) return -1;
    return stinti_gptl_read(own, name, answer)
               ? 0
               : stinti_gptl_lacks(call, name, "has not been timed on that thread");
}

STINTI_LOCAL int stinti_gptl_give_wall(const char *call, const char *name, double seconds, double *value) {
    if (seconds < 0 || stinti_gptl()->lacks_wall)
        return stinti_gptl_fail(call, name, "has no such wall time");
    if (value) *value = seconds;
    return 0;
}

/* As in GPTL, a clock that is switched off reads 0 here. */
STINTI_LOCAL int GPTLquery(const char *name, int thread, int *count, int *is_on, double *wall, double *user,
                           double *kernel, long long *counters STINTI_UNUSED,
                           int most_counters STINTI_UNUSED) {
    double *const clocks[STINTI_GPTL_CLOCKS] = {wall, user, kernel};
    stinti_gptl_answer answer;
    if (stinti_gptl_ask(__func__, name, thread, &answer)) return -1;
    if (count) *count = (int)stinti_min(answer.count, INT32_MAX);
    if (is_on) *is_on = answer.is_on;
    for (int i = 0; i < STINTI_GPTL_CLOCKS; i++)
        if (clocks[i]) *clocks[i] = answer.clocks[i] > 0 ? answer.clocks[i] : 0;
    return 0;
}

STINTI_LOCAL int GPTLget_count(const char *name, int thread, int *count) {
    stinti_gptl_answer answer;
    if (stinti_gptl_ask(__func__, name, thread, &answer)) return -1;
    if (count) *count = (int)stinti_min(answer.count, INT32_MAX);
    return 0;
}

STINTI_LOCAL int GPTLget_wallclock(const char *name, int thread, double *value) {
    stinti_gptl_answer answer;
    if (stinti_gptl_ask(__func__, name, thread, &answer)) return -1;
    return stinti_gptl_give_wall(__func__, name, answer.clocks[0], value);
}

STINTI_LOCAL int GPTLget_wallclock_latest(const char *name, int thread, double *value) {
    stinti_gptl_answer answer;
    if (stinti_gptl_ask(__func__, name, thread, &answer)) return -1;
    return stinti_gptl_give_wall(__func__, name, answer.latest, value);
}

/* The imbalance is how far the busiest thread is above the mean of all, idle ones too, in seconds. */
STINTI_LOCAL int GPTLget_threadwork(const char *name, double *most, double *imbalance) {
    stinti_gptl_state *state = stinti_gptl_ready(__func__);
    if (!state) return -1;
    int team = STINTI_LOAD(state->team);
    double highest = -1, total = 0;
    for (int number = 0; number < team && number < STINTI_GPTL_THREAD_LIMIT; number++) {
        stinti_gptl_answer answer;
        if (!stinti_gptl_read(STINTI_LOAD(state->threads[number]), name, &answer) || answer.clocks[0] < 0)
            continue;
        total += answer.clocks[0];
        if (answer.clocks[0] > highest) highest = answer.clocks[0];
    }
    if (highest < 0) return stinti_gptl_lacks(__func__, name, "has not been timed on any thread");
    if (stinti_gptl_give_wall(__func__, name, highest, most)) return -1;
    if (imbalance) *imbalance = highest - total / team;
    return 0;
}

/* Gives the number of the thread's timers, and the name of one if it has that many; or -1. */
STINTI_LOCAL int stinti_gptl_list(const char *call, int thread, int index, const char **name) {
    stinti_gptl_thread *own = NULL;
    if (stinti_gptl_find_thread(call, thread, &own)) return -1;
    if (!own || !stinti_gptl_visit(own)) return 0;
    int count = (int)own->timers.count;
    if (index >= 0 && index < count) *name = own->timers.items[index]->name;
    stinti_lock_release(&own->lock);
    return count;
}

STINTI_LOCAL int GPTLget_nregions(int thread, int *count) {
    const char *name;
    int found = stinti_gptl_list(__func__, thread, 0, &name);
    if (found >= 0 && count) *count = found;
    return found < 0 ? -1 : 0;
}

/* As in GPTL, a name that fills all `size` bytes has no terminator. */
STINTI_LOCAL int GPTLget_regionname(int thread, int region, char *name, int size) {
    const char *found = NULL;
    if (stinti_gptl_list(__func__, thread, region, &found) < 0) return -1;
    if (!found) return stinti_gptl_fail(__func__, NULL, "the thread has no region with that number");
    if (name && size > 0) memcpy(name, found, (size_t)stinti_min(size, (int64_t)strlen(found) + 1));
    return 0;
}

/* Wall time counts from GPTLinitialize. */
STINTI_LOCAL int GPTLstamp(double *wall, double *user, double *kernel) {
    const stinti_gptl_state *state = stinti_gptl_ready(__func__);
    if (!state) return -1;
    int64_t in_user = stint_user_clock.record(), in_kernel = stint_system_clock.record();
    if (stinti_min(in_user, in_kernel) == STINT_UNAVAILABLE)
        return stinti_gptl_fail(__func__, NULL, "CPU time cannot be read");
    if (wall) *wall = stinti_gptl_seconds(stinti_ticks() - state->origin);
    if (user) *user = (double)in_user / 1e9;
    if (kernel) *kernel = (double)in_kernel / 1e9;
    return 0;
}

STINTI_LOCAL int stinti_gptl_lacks_papi(const char *call) {
    return stinti_gptl_fail(call, NULL, "there is no PAPI");
}

STINTI_LOCAL int GPTL_PAPIlibraryinit(void) { return stinti_gptl_lacks_papi(__func__); }

STINTI_LOCAL int GPTLevent_name_to_code(const char *name STINTI_UNUSED, int *code STINTI_UNUSED) {
    return stinti_gptl_lacks_papi(__func__);
}

STINTI_LOCAL int GPTLevent_code_to_name(int code STINTI_UNUSED, char *name STINTI_UNUSED) {
    return stinti_gptl_lacks_papi(__func__);
}

STINTI_LOCAL int GPTLget_eventvalue(const char *name STINTI_UNUSED, const char *event STINTI_UNUSED,
                                    int thread STINTI_UNUSED, double *value STINTI_UNUSED) {
    return stinti_gptl_lacks_papi(__func__);
}

#endif
