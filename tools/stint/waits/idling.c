/* Tells the waits that delay work from idling. A wait is a delay only on one of these grounds:
 *
 *  - It is for something that only work needs.
 *  - Another thread waits for a lock that this one holds (holders.c).
 *  - It came between two waits for work in one place, and further in on the stack: so it was part of a job.
 *  - All other threads of the recording wait for this one, and it does not wait for work. */
#include "watched.h"

/* A condition may be where a pool's threads rest while one of them has the event loop. But a loop that runs
 * within another's job holds that one up. */
static bool is_within_job(const seen_wait *wait, const seen_wait *rest) {
    if (wait->what == AWAITS_EVENT) return rest->what == AWAITS_EVENT && wait->depth > rest->depth;
    return wait->what < AWAITS_WORK && wait->what < rest->what && wait->depth >= rest->depth;
}

void judge_new_wait(journal *book, watched_thread *thread, bool may_rest) {
    const seen_wait *wait = &thread->wait;
    seen_wait *history = thread->history;
    size_t last = 0;
    while (last < REMEMBERED_WAITS && history[last].node != wait->node) last++;
    for (size_t i = 0; may_rest && last < REMEMBERED_WAITS && i < last; i++)
        if (is_within_job(&history[i], wait)) mark_as_delaying(book, history[i].node);
    memmove(history + 1, history, (last < REMEMBERED_WAITS ? last : REMEMBERED_WAITS - 1) * sizeof *history);
    *history = *wait;
}

/* One that queues for locks, or rests further out, uses the loop only to make a call. */
bool rests_in_event_loop(const watched_thread *thread) {
    if (!thread->is_blocked || thread->wait.what != AWAITS_EVENT) return false;
    for (const seen_wait *earlier = thread->history; earlier < thread->history + REMEMBERED_WAITS; earlier++)
        if ((earlier->is_for_lock || earlier->what >= AWAITS_DATA) && earlier->depth < thread->wait.depth)
            return false;
    return true;
}

static void add_as_delay(journal *book, const watched_thread *thread) {
    journal_entry entry = thread->gained;
    entry.value = STINTI_SLICE_DELAY;
    add_to_journal(book, entry);
}

void judge_look(wait_engine *engine) {
    const watched_thread *only = NULL;
    size_t independent = 0;
    for (const watched_process *process = engine->processes; process; process = process->next) {
        for (size_t i = 0; i < process->threads.count; i++) {
            const watched_thread *thread = &process->threads.items[i];
            if (thread->has_ended || (thread->is_blocked && thread->wait.what == AWAITS_THREAD)) continue;
            if (thread->is_blocked && thread->wait.what == AWAITS_RESOURCE)
                add_as_delay(engine->book, thread);
            only = thread;
            independent++;
        }
    }
    if (independent == 1 && only->is_blocked &&
        (only->wait.what == AWAITS_TIME || only->wait.what == AWAITS_DATA))
        add_as_delay(engine->book, only);
}
