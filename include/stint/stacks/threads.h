/* The threads that are sampled. One enrols itself when pthread_create starts it, and at its first region.
 * Those that were there before, or were started another way, are found in /proc by a thread that is sampled.
 */
#ifndef STINTI_STACKS_THREADS_H
#define STINTI_STACKS_THREADS_H

#include "../core/allocations.h"
#include "../core/options.h"
#include "../unwind/stack.h"
#include "pool.h"
#include "resident.h"
#include "timers.h"

/* Times are of its CPU clock. Once its timer is set, only the thread itself changes it. */
typedef struct {
    stinti_pooled pooled;  /* its user is the thread's id */
    int timer;             /* negative without one */
    int64_t user_ticks;    /* at the last sample */
    uint32_t generation;   /* of the sampler, at `since` */
    bool is_paused;        /* it blocks the signal */
    bool tells_exit;       /* otherwise a search of /proc hands the record back */
    int64_t since;         /* the last sample, or the end of the last pause */
    int64_t earlier;       /* what the next sample stands for besides, from before a pause */
    int64_t due;           /* the next sample; during a pause, how long after its end */
    stinti_os_usage usage; /* at the last sample */
    char *stack;           /* for the handler */
} stinti_sampled_thread;

typedef struct {
    stinti_sampled_thread *record;
    stinti_stack_bounds bounds;
    stinti_faulting faulting;
    bool has_left;
    bool has_spare_signal; /* see signals.h */
    bool seems_blocked;    /* see workers.h */
} stinti_sampled_self;

/* With glibc, any other model can call malloc. */
#if defined(__GLIBC__) && defined(__PIC__) && !defined(__PIE__)
__attribute__((tls_model("initial-exec")))
#endif
static __thread stinti_sampled_self stinti_sampled;

enum { STINTI_THREAD_POOLS = 64, STINTI_SHORTEST_DELAY = 50000 };

static struct {
    int64_t interval;    /* 0 while no timer may be set */
    uint32_t generation; /* counts the times that sampling has begun */
    int64_t pid;
    int64_t next_search; /* INT64_MAX during one */
    pthread_key_t key;
    stinti_pooled *pools[STINTI_THREAD_POOLS]; /* by the thread's id */
} stinti_sampled_threads;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STINTI_EACH_IN_POOL(record, pool)                                                       \
    for (stinti_sampled_thread *record = (stinti_sampled_thread *)STINTI_LOAD(*(pool)); record; \
         record = (stinti_sampled_thread *)record->pooled.next)
/* NOLINTEND(bugprone-macro-parentheses) */

STINTI_LOCAL void stinti_note_trouble(stinti_cpu_trouble trouble) {
    STINTI_POKE(stinti_log_totals()->samples.trouble, (uint32_t)trouble);
}

STINTI_INLINE stinti_pooled **stinti_pool_of(int thread) {
    return &stinti_sampled_threads.pools[thread % STINTI_THREAD_POOLS];
}

STINTI_INLINE int stinti_own_sample_signal(void) {
    return stinti_sampled.has_spare_signal ? STINTI_SPARE_SIGNAL : STINTI_SAMPLE_SIGNAL;
}

/* Not in the child of a vfork, which shares this memory but not the timers. */
STINTI_INLINE bool stinti_owns_timers(void) {
    return STINTI_SYSCALL(SYS_getpid, 0) == STINTI_PEEK(stinti_sampled_threads.pid);
}

/* A timer that is overdue would fire at once, and the sample would be of stint. */
STINTI_LOCAL void stinti_await_sample(const stinti_sampled_thread *record, int64_t delay) {
    if (STINTI_LOAD(stinti_sampled_threads.interval) && !STINTI_LOAD(record->is_paused))
        stinti_set_timer(STINTI_LOAD(record->timer), stinti_max(delay, STINTI_SHORTEST_DELAY));
}

/* Its timer is not set yet. NULL without memory. */
STINTI_LOCAL stinti_sampled_thread *stinti_record_thread(int thread, int signal, bool is_paused) {
    stinti_sampled_thread *record =
        (stinti_sampled_thread *)stinti_borrow(stinti_pool_of(thread), sizeof *record, thread);
    if (!record) return NULL;
    STINTI_STORE(record->timer, -1);
    STINTI_STORE(record->is_paused, is_paused);
    record->generation = STINTI_LOAD(stinti_sampled_threads.generation);
    record->user_ticks = stinti_user_ticks_of(thread);
    record->since = stinti_cpu_time_of(thread);
    record->earlier = 0;
    record->due = (is_paused ? 0 : record->since) + STINTI_LOAD(stinti_sampled_threads.interval);
    memset(&record->usage, 0, sizeof record->usage);
    int timer = stinti_create_timer(thread, signal, record);
    if (timer < 0 && timer != -EINVAL) /* else it is gone */
        stinti_note_trouble(timer == -EAGAIN ? STINTI_TIMERS_RAN_OUT : STINTI_TIMER_WAS_REFUSED);
    STINTI_STORE(record->timer, timer);
    return record;
}

STINTI_LOCAL void stinti_forget_thread(stinti_sampled_thread *record) {
    int timer = STINTI_EXCHANGE(record->timer, -1);
    if (timer >= 0) STINTI_SYSCALL(SYS_timer_delete, timer);
    STINTI_STORE(record->tells_exit, false);
    stinti_hand_back(&record->pooled);
}

/* The calling thread's record, which is made if it has none; or NULL. Safe in a signal handler. */
STINTI_LOCAL stinti_sampled_thread *stinti_enrol_thread(void) {
    if (stinti_sampled.record || stinti_sampled.has_left || !STINTI_LOAD(stinti_sampled_threads.interval) ||
        !stinti_owns_timers())
        return stinti_sampled.record;
    int thread = stinti_thread_id(), signal = stinti_own_sample_signal();
    stinti_os_signal_mask mask;
    stinti_os_hold_signals(&mask);
    if (!stinti_sampled.record) {
        STINTI_EACH_IN_POOL (found, stinti_pool_of(thread))
            if (STINTI_LOAD(found->pooled.user) == thread) stinti_set_timer(STINTI_LOAD(found->timer), 0);
        stinti_sampled.record =
            stinti_record_thread(thread, signal, stinti_has_signal(mask.words[0], signal));
        if (stinti_sampled.record) {
            stinti_os_read_usage(STINT_THREAD, &stinti_sampled.record->usage);
            stinti_await_sample(stinti_sampled.record, STINTI_LOAD(stinti_sampled_threads.interval));
        }
    }
    stinti_os_restore_signals(&mask);
    return stinti_sampled.record;
}

/* With a signal stack of ours, a sample takes nothing from a stack that is small or nearly used up. */
STINTI_LOCAL void stinti_sampled_thread_started(void) {
    stinti_sampled_thread *record = stinti_enrol_thread();
    if (!record || record->tells_exit) return;
    stinti_set_heap_aside(1);
    STINTI_STORE(record->tells_exit, !pthread_setspecific(stinti_sampled_threads.key, record));
    stinti_set_heap_aside(-1);
    if (record->tells_exit && stinti_provide_stack(&record->stack))
        stinti_os_offer_signal_stack(record->stack, STINTI_OS_STACK_SIZE);
}

STINTI_LOCAL void stinti_drop_own_record(stinti_sampled_thread *record) {
    STINTI_STORE(stinti_sampled.record, NULL);
    if (record->stack && !stinti_os_withdraw_signal_stack(record->stack)) record->stack = NULL;
}

STINTI_LOCAL void stinti_sampled_thread_exiting(void *unused STINTI_UNUSED) {
    stinti_sampled_thread *record = stinti_sampled.record;
    STINTI_STORE(stinti_sampled.has_left, true);
    if (!record || !stinti_owns_timers()) return;
    stinti_drop_own_record(record);
    stinti_forget_thread(record);
}

/* Before the thread blocks the signal, which must not wait there for a sigwait or ppoll to find it. Gives
 * whether the timer was running. */
STINTI_LOCAL bool stinti_pause_sampling(void) {
    stinti_sampled_thread *record = stinti_enrol_thread();
    if (!record || record->is_paused || !stinti_owns_timers()) return false;
    STINTI_STORE(record->is_paused, true);
    stinti_set_timer(record->timer, 0);
    int64_t now = stinti_os_thread_cpu_time();
    /* A thread that always pauses before its timer can fire must not leave all that time to one sample. */
    record->earlier =
        stinti_min(record->earlier + now - record->since, 2 * STINTI_LOAD(stinti_sampled_threads.interval));
    record->due = stinti_max(record->due - now, 0);
    return true;
}

STINTI_LOCAL void stinti_resume_sampling(void) {
    stinti_sampled_thread *record = stinti_enrol_thread();
    if (!record || !record->is_paused || !stinti_owns_timers()) return;
    int64_t delay = record->due;
    record->since = stinti_os_thread_cpu_time();
    record->due += record->since;
    STINTI_STORE(record->is_paused, false);
    stinti_await_sample(record, delay);
}

STINTI_LOCAL void stinti_consider_thread(const char *name, void *unused STINTI_UNUSED) {
    int thread = (int)stinti_next_number(&name);
    if (thread <= 0) return;
    STINTI_EACH_IN_POOL (known, stinti_pool_of(thread))
        if (STINTI_LOAD(known->pooled.user) == thread) return;
    if (stinti_thread_blocks_sample_signal(thread)) return;
    stinti_sampled_thread *record = stinti_record_thread(thread, STINTI_SAMPLE_SIGNAL, false);
    if (record) stinti_await_sample(record, STINTI_LOAD(stinti_sampled_threads.interval));
}

/* Ten times a second at most, and less often where there are so many threads that it would show. */
STINTI_LOCAL void stinti_search_threads_if_due(void) {
    int64_t start = stinti_os_now(), due = STINTI_LOAD(stinti_sampled_threads.next_search);
    if (start < due || !STINTI_SWAP_IF(stinti_sampled_threads.next_search, due, INT64_MAX)) return;
    int64_t before = stinti_os_thread_cpu_time();
    for (int pool = 0; pool < STINTI_THREAD_POOLS; pool++) {
        STINTI_EACH_IN_POOL (record, stinti_pool_of(pool)) {
            int thread = STINTI_LOAD(record->pooled.user);
            if (thread && !STINTI_LOAD(record->tells_exit) &&
                STINTI_SYSCALL(SYS_tgkill, stinti_sampled_threads.pid, thread, 0) == -ESRCH &&
                STINTI_LOAD(record->pooled.user) == thread)
                stinti_forget_thread(record);
        }
    }
    stinti_os_each_file("/proc/self/task", stinti_consider_thread, NULL);
    int64_t cost = stinti_os_thread_cpu_time() - before;
    STINTI_STORE(stinti_sampled_threads.next_search,
                 start + stinti_max(100 * STINTI_MILLISECOND, 1000 * cost));
}

/* Starts every timer anew, or stops them all with an interval of 0. */
STINTI_LOCAL void stinti_set_sampling_interval(int64_t interval) {
    if (!STINTI_EXCHANGE(stinti_sampled_threads.interval, interval))
        STINTI_ADD(stinti_sampled_threads.generation, 1);
    int64_t search = STINTI_LOAD(stinti_sampled_threads.next_search);
    if (search != INT64_MAX) STINTI_SWAP_IF(stinti_sampled_threads.next_search, search, 0);
    for (int pool = 0; pool < STINTI_THREAD_POOLS; pool++) {
        STINTI_EACH_IN_POOL (record, stinti_pool_of(pool)) {
            if (!STINTI_LOAD(record->pooled.user)) continue;
            if (interval)
                stinti_await_sample(record, interval);
            else
                stinti_set_timer(STINTI_LOAD(record->timer), 0);
        }
    }
}

/* The child has no timers, and no other thread. */
STINTI_LOCAL void stinti_sampled_threads_after_fork(void) {
    if (stinti_sampled.record) stinti_drop_own_record(stinti_sampled.record);
    for (int pool = 0; pool < STINTI_THREAD_POOLS; pool++) {
        STINTI_EACH_IN_POOL (record, stinti_pool_of(pool)) {
            record->timer = -1;
            stinti_forget_thread(record);
        }
    }
    stinti_sampled_threads.pid = STINTI_SYSCALL(SYS_getpid, 0);
    stinti_sampled_threads.next_search = 0;
}

#endif
