/* What reports call each thread:
 *
 *     3        thread 3 of an outermost team
 *     2003     thread 2 of a team that thread 3 started inside that
 *     100005   any other thread */
#ifndef STINTI_OPENMP_NUMBERS_H
#define STINTI_OPENMP_NUMBERS_H

#include "../base/hash.h"
#include "../core/tree.h"
#include "../os/lock.h"

enum { STINTI_NESTED_NUMBERS = 1000, STINTI_OTHER_NUMBERS = 100000 };

static struct {
    stinti_thread *primary; /* of several threads that start outermost teams, only its teams are numbered */
    uint32_t taken[STINTI_OTHER_NUMBERS / 32];
    uint32_t passing; /* threads with a role that have not exited yet */
} stinti_omp_numbers STINTI_UNUSED;

STINTI_LOCAL void stinti_number_as_other(stinti_thread *thread) {
    if (thread->number) STINTI_POKE(thread->number, thread->number + STINTI_OTHER_NUMBERS);
}

/* Worker i of a team is number first + i * step. */
typedef struct {
    uint32_t first, step;
    uint64_t starter; /* what tells a nested team from the others that run beside it; or 0 */
} stinti_numbering;

/* `level` counts the teams of several threads around the one that `thread` starts. */
STINTI_INLINE stinti_numbering stinti_numbering_for(stinti_thread *thread, uint32_t level) {
    stinti_numbering numbering = {STINTI_OTHER_NUMBERS, 0, 0};
    if (level)
        numbering.starter = stinti_hash_word(thread->role ? thread->role : thread->number + 1u, level) | 1;
    stinti_thread *primary = STINTI_LOAD(stinti_omp_numbers.primary);
    if (!primary && STINTI_SWAP_IF(stinti_omp_numbers.primary, primary, thread)) primary = thread;
    if (level > 1 || (primary != thread && (!level || thread->number - 1 >= STINTI_NESTED_NUMBERS - 1)))
        return numbering;
    numbering.first = primary == thread ? 0 : thread->number;
    numbering.step = level ? STINTI_NESTED_NUMBERS : 1;
    return numbering;
}

STINTI_LOCAL void stinti_free_number(uint32_t number) {
    if (number < STINTI_OTHER_NUMBERS)
        __atomic_fetch_and(&stinti_omp_numbers.taken[number / 32], ~(UINT32_C(1) << number % 32),
                           __ATOMIC_RELAXED);
}

/* Where the runtime moves threads between teams, a number may be taken already. */
STINTI_NEVER_INLINE void stinti_number_worker(stinti_thread *thread, stinti_numbering numbering,
                                              uint32_t index, bool may_move) {
    uint32_t number = numbering.first + index * numbering.step, bit = UINT32_C(1) << number % 32;
    if (index >= STINTI_NESTED_NUMBERS || number >= STINTI_OTHER_NUMBERS) return;
    if (may_move && __atomic_fetch_or(&stinti_omp_numbers.taken[number / 32], bit, __ATOMIC_RELAXED) & bit)
        return;
    stinti_free_number(thread->number);
    STINTI_POKE(thread->number, number);
}

static __thread bool stinti_is_passing STINTI_UNUSED;

/* libgomp makes new threads for every nested team. Counted apart, each would seem idle beside the one that
 * stays. */
STINTI_NEVER_INLINE void stinti_give_role(stinti_thread *thread, stinti_numbering numbering, uint32_t index) {
    thread->role = stinti_hash_word(numbering.starter, index) | 1;
    stinti_is_passing = true;
    STINTI_ADD(stinti_omp_numbers.passing, 1);
}

STINTI_LOCAL void stinti_note_passed(void) {
    if (stinti_is_passing) __atomic_fetch_sub(&stinti_omp_numbers.passing, 1, __ATOMIC_ACQ_REL);
    stinti_is_passing = false;
}

/* The last team's threads may still be on their way out. */
STINTI_LOCAL void stinti_await_passing(void) {
    for (int i = 0; i < 500 && STINTI_LOAD(stinti_omp_numbers.passing); i++) stinti_pause(1000000);
}

STINTI_LOCAL void stinti_give_up_number(stinti_thread *thread) {
    stinti_free_number(thread->number);
    STINTI_SWAP_IF(stinti_omp_numbers.primary, thread, (stinti_thread *)NULL);
}

#endif
