/* Tells the waits that delay work from idling. A wait is a delay only on one of these grounds:
 *
 *  - It is for something that only work needs.
 *  - Another thread waits for a lock that this one holds (holders.c).
 *  - It came between two waits for work in one place, and further in on the stack: so it was part of a job.
 *  - All other threads of the recording wait for this one, and it does not wait for work. */
#include "watched.h"

void judge_new_wait(journal *book, watched_thread *thread, bool may_rest) {
    const seen_wait *wait = &thread->wait;
    seen_wait *history = thread->history;
    size_t last = 0;
    while (last < REMEMBERED_WAITS && history[last].node != wait->node) last++;
    for (size_t i = 0; may_rest && last < REMEMBERED_WAITS && i < last; i++)
        if (history[i].what < wait->what && history[i].depth >= wait->depth)
            mark_as_delaying(book, history[i].node);
    memmove(history + 1, history, (last < REMEMBERED_WAITS ? last : REMEMBERED_WAITS - 1) * sizeof *history);
    *history = *wait;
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
