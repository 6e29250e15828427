/* The weight `resident`: which stacks made the process grow.
 *
 * Only a page fault makes a page resident. So the process's growth is shared among threads by their faults,
 * and a thread's share goes to the next sample that finds it in a fault, not to whatever computes in between.
 *
 * Memory that is returned is taken to be that of the latest growth. Code that takes it again gains nothing,
 * so a buffer that is mapped a thousand times counts once. */
#ifndef STINTI_STACKS_RESIDENT_H
#define STINTI_STACKS_RESIDENT_H

#include "table.h"

enum {
    STINTI_GROWERS = 2048,
    STINTI_RISES = 2048,
    STINTI_WARY_SAMPLES = 8,
    STINTI_GROWTH_OF_LARGE_CALL = 512 << 10,
    STINTI_GROWTH_OF_OTHER_CALL = 32 << 20
};

/* A function, as called from one stack. */
typedef struct {
    const stinti_stack *caller;
    uintptr_t function;
    int64_t held, most;
} stinti_grower;

typedef struct {
    stinti_grower *grower; /* NULL if there was no room for it */
    int64_t bytes;
} stinti_rise;

static struct {
    bool is_locked; /* nobody waits for it: the faults are left for the next sample */
    bool is_known;
    int64_t last;        /* resident size */
    int64_t unclaimed;   /* growth that no stack has got, */
    int64_t faults;      /* and the process's faults less those that may have caused it */
    size_t count, depth; /* of all rises so far, and of the latest that are kept */
    stinti_rise rises[STINTI_RISES];
    stinti_grower growers[STINTI_GROWERS];
} stinti_resident;

/* One thread's. */
typedef struct {
    int64_t faults;      /* for which no stack has got its share */
    stinti_stack *stack; /* of the sample before, if that was in a fault */
    uintptr_t function;
    int wary; /* for this many more samples, growth is taken to come from faults in its own code */
} stinti_faulting;

STINTI_INLINE int64_t stinti_faults_in(const stinti_os_usage *usage) {
    return usage->minor_faults + usage->major_faults;
}

/* A recorded process may hold no descriptor, and so goes by the kernel's peak. */
STINTI_LOCAL bool stinti_read_growth(stinti_os_sizes *sizes, stinti_os_usage *usage) {
    if (stinti_os_read_usage(STINT_PROCESS, usage)) return false;
    sizes->resident = usage->max_resident;
    sizes->source[0] = 0;
    return stinti_is_recorded() || !stinti_os_read_sizes(sizes);
}

STINTI_LOCAL void stinti_post_growth(void) {
    STINTI_POKE(stinti_log_totals()->samples.claimed_resident,
                stinti_resident.last - stinti_resident.unclaimed);
}

/* Also in a forked child. Before any sample. */
STINTI_LOCAL void stinti_begin_resident(void) {
    stinti_os_sizes sizes;
    stinti_os_usage usage;
    if (stinti_resident.count) memset(stinti_resident.growers, 0, sizeof stinti_resident.growers);
    stinti_resident.is_locked = false;
    stinti_resident.unclaimed = 0;
    stinti_resident.count = stinti_resident.depth = 0;
    stinti_resident.is_known = stinti_read_growth(&sizes, &usage);
    if (!stinti_resident.is_known) return;
    stinti_log_totals()->samples.first_resident = stinti_resident.last = sizes.resident;
    stinti_post_growth();
    stinti_resident.faults = stinti_faults_in(&usage);
}

STINTI_LOCAL stinti_grower *stinti_grower_of(const stinti_stack *caller, uintptr_t function) {
    enum { PROBES = 16 };
    size_t first = (size_t)stinti_hash_word((uintptr_t)caller, function);
    for (size_t i = 0; i < PROBES; i++) {
        stinti_grower *grower = &stinti_resident.growers[(first + i) % STINTI_GROWERS];
        if (!grower->caller) grower->caller = caller, grower->function = function;
        if (grower->caller == caller && grower->function == function) return grower;
    }
    return NULL;
}

STINTI_INLINE stinti_rise *stinti_latest_rise(void) {
    return stinti_resident.depth ? &stinti_resident.rises[(stinti_resident.count - 1) % STINTI_RISES] : NULL;
}

STINTI_LOCAL void stinti_take_back_growth(int64_t bytes) {
    for (stinti_rise *rise; bytes > 0 && (rise = stinti_latest_rise());) {
        int64_t part = stinti_min(bytes, rise->bytes);
        bytes -= part;
        if (rise->grower) rise->grower->held -= part;
        if (!(rise->bytes -= part)) stinti_resident.count--, stinti_resident.depth--;
    }
}

STINTI_LOCAL void stinti_credit_growth(stinti_stack *stack, uintptr_t function, int64_t bytes) {
    stinti_grower *grower = stinti_grower_of(stack->parent ? stack->parent : stack, function);
    stinti_rise *rise = stinti_latest_rise();
    if (!rise || rise->grower != grower) {
        rise = &stinti_resident.rises[stinti_resident.count++ % STINTI_RISES];
        rise->grower = grower;
        rise->bytes = 0;
        stinti_resident.depth += stinti_resident.depth < STINTI_RISES;
    }
    rise->bytes += bytes;
    if (grower) {
        grower->held += bytes;
        bytes = stinti_max(grower->held - grower->most, 0);
        grower->most += bytes;
    }
    stinti_add_weight(stack, STINTI_STACK_RESIDENT, bytes);
}

/* Gives the process's faults that are not accounted for, or 0 if they are unknown. */
STINTI_LOCAL int64_t stinti_look_at_growth(int64_t *rise) {
    stinti_os_sizes sizes;
    stinti_os_usage usage;
    if (!stinti_read_growth(&sizes, &usage)) return 0;
    *rise = sizes.resident - stinti_resident.last;
    stinti_take_back_growth(-(stinti_resident.unclaimed + *rise));
    STINTI_POKE(stinti_resident.unclaimed, stinti_max(stinti_resident.unclaimed + *rise, 0));
    STINTI_POKE(stinti_resident.last, sizes.resident);
    if (!stinti_resident.unclaimed) stinti_resident.faults = stinti_faults_in(&usage);
    return stinti_faults_in(&usage) - stinti_resident.faults;
}

typedef enum {
    STINTI_IN_OWN_CODE,
    STINTI_IN_FAULT,
    STINTI_IN_SYSTEM_CALL,
    STINTI_IN_LARGE_SYSTEM_CALL /* whose result is a page or more, as a size from read or an address from mmap
                                 */
} stinti_interruption;

/* A fault sets the resume flag, and `syscall` leaves its return address in rcx. AArch64 has no such traces.
 */
STINTI_INLINE stinti_interruption stinti_interruption_of(const void *context STINTI_UNUSED) {
#ifdef __x86_64__
    enum { FIRST_REGISTER = 5, RAX = 13, RCX = 14, RIP = 16, FLAGS = 17, RESUME = 1 << 16, PAGE = 4096 };
    const uint64_t *registers = (const uint64_t *)context + FIRST_REGISTER;
    if (registers[FLAGS] & RESUME) return STINTI_IN_FAULT;
    if (registers[RCX] != registers[RIP]) return STINTI_IN_OWN_CODE;
    return (int64_t)registers[RAX] >= PAGE ? STINTI_IN_LARGE_SYSTEM_CALL : STINTI_IN_SYSTEM_CALL;
#else
    return STINTI_IN_FAULT;
#endif
}

/* For each sample. `faults` are the thread's since the one before. */
STINTI_LOCAL void stinti_weigh_growth(stinti_faulting *thread, int64_t faults, const void *context,
                                      stinti_stack *stack, uintptr_t function) {
    stinti_faulting taker = *thread;
    stinti_interruption interruption = stinti_interruption_of(context);
    int64_t rise = 0;
    thread->faults += faults;
    thread->stack = NULL;
    thread->wary = interruption == STINTI_IN_FAULT ? STINTI_WARY_SAMPLES : thread->wary - (thread->wary > 0);
    if (faults <= 0 || !stinti_resident.is_known || STINTI_TEST_AND_SET(stinti_resident.is_locked)) return;
    int64_t all = stinti_look_at_growth(&rise);
    /* A system call faults too, as read does on a new buffer. One with a small result seldom does: it is
     * blamed, as mlock should be, only for more than other code could touch between two samples. */
    int64_t least = interruption == STINTI_IN_LARGE_SYSTEM_CALL ? STINTI_GROWTH_OF_LARGE_CALL
                                                                : STINTI_GROWTH_OF_OTHER_CALL;
    if (interruption == STINTI_IN_FAULT ||
        (interruption != STINTI_IN_OWN_CODE && !thread->wary && rise >= least)) {
        taker.stack = thread->stack = stack;
        taker.function = thread->function = function;
    }
    if (taker.stack && all > 0) {
        int64_t own = stinti_min(thread->faults, all), unclaimed = stinti_resident.unclaimed;
        int64_t share = own == all ? unclaimed : unclaimed / all * own + unclaimed % all * own / all;
        if (share) stinti_credit_growth(taker.stack, taker.function, share);
        STINTI_POKE(stinti_resident.unclaimed, unclaimed - share);
        stinti_resident.faults += own;
    }
    if (taker.stack || all <= 0) thread->faults = 0;
    stinti_post_growth();
    STINTI_STORE(stinti_resident.is_locked, false);
}

#endif
