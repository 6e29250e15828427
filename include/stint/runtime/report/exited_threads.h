/* What threads leave behind. Their rows are merged into one profile and their memory is returned. */
#ifndef STINTI_RUNTIME_REPORT_EXITED_THREADS_H
#define STINTI_RUNTIME_REPORT_EXITED_THREADS_H

#include "collect.h"

static struct {
    stinti_profile profile;
    stinti_tally tally;
} stinti_exited STINTI_UNUSED;

STINTI_LOCAL void stinti_forget_exited(stinti_thread *thread STINTI_UNUSED) {
    memset(&stinti_exited.tally, 0, sizeof stinti_exited.tally);
    stinti_profile_init(&stinti_exited.profile, &stinti_os_pages);
}

/* With the threads' lock held. Without memory for that, a state stays as it is and snapshots read it there.
 */
STINTI_NEVER_INLINE void stinti_retire_threads(void *unused STINTI_UNUSED) {
    STINTI_EACH_THREAD (state, STINTI_THREAD_EXITED) {
        bool stays = state->thread.keeps_tree;
        if (!stays && !stinti_collect_and_merge(state, &stinti_exited.profile, &stinti_exited.tally)) return;
        STINTI_NOTIFY(thread_retiring, (&state->thread));
        if (stays) continue;
        stinti_note_shortage(&state->nodes.arena);
        stinti_arena_release(&state->nodes.arena);
        memset(state, 0, offsetof(stinti_thread_state, next));
        STINTI_STORE(state->stage, STINTI_THREAD_UNUSED);
    }
}

/* If a snapshot has the lock, the next to take it retires this thread too. */
STINTI_LOCAL void stinti_retire_if_free(void) {
    if (!stinti_lock_take(&stinti_threads.lock, STINTI_NO_WAITING)) return;
    stinti_os_call_on_own_stack(stinti_retire_threads, NULL);
    stinti_unlock_threads();
}

/* With the threads' lock held, before any running thread is collected. */
STINTI_LOCAL stinti_tally stinti_tally_of_exited(void) {
    stinti_retire_threads(NULL);
    return stinti_exited.tally;
}

STINTI_LOCAL void stinti_collect_exited(stinti_profile *profile) {
    stinti_merge_thread(profile, &stinti_exited.profile, 0);
    stinti_note_shortage(&stinti_exited.profile.arena);
}

STINTI_LOCAL void stinti_add_exited_threads(void) {
    stinti_hooks hooks = STINTI_ZERO;
    hooks.thread_exited = stinti_retire_if_free;
    hooks.after_fork = stinti_forget_exited;
    stinti_forget_exited(NULL);
    stinti_add_feature("exited threads", &hooks);
}

#endif
