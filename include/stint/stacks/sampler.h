/* Takes stacks: in the timers' signal handler, and for a caller that asks. */
#ifndef STINTI_STACKS_SAMPLER_H
#define STINTI_STACKS_SAMPLER_H

#include "../os/loader.h"
#include "recent.h"
#include "workers.h"

static struct {
    stinti_unwinder *unwinder;
    stinti_pooled *workspaces;
    /* For `stint record`, in the handler; or NULL. Gives whether it took time, which no sample is to get. */
    bool (*after_sample)(void);
} stinti_stack_sampling;

/* Three of the slowest ticks that Linux has. */
#define STINTI_LONGEST_LATENESS (30 * STINTI_MILLISECOND)

/* The CPU time that a sample stands for, which is all since the one before. A timer fires at a tick that
 * finds its thread running, and a long system call holds the signal back: such time is rightly this code's.
 * But if ticks went by in user code, the signal was blocked where we could not see it, by who knows what. */
STINTI_INLINE int64_t stinti_time_of_sample(stinti_sampled_thread *record, int64_t now, int64_t interval) {
    int64_t time = now - record->since, before = record->user_ticks,
            longest = interval + STINTI_LONGEST_LATENESS;
    record->user_ticks = stinti_user_ticks_of(record->pooled.user);
    if (record->generation != STINTI_LOAD(stinti_sampled_threads.generation)) return 0;
    return time > longest && record->user_ticks - before > longest ? 0 : time + record->earlier;
}

STINTI_LOCAL void stinti_sample_stack(void *context) {
    stinti_sampled_thread *record = stinti_sampled.record;
    int64_t now = stinti_os_thread_cpu_time(), interval = STINTI_LOAD(stinti_sampled_threads.interval);
    stinti_os_usage usage;
    stinti_os_read_usage(STINT_THREAD, &usage);
    int64_t time = stinti_time_of_sample(record, now, interval);
    if (time > 0) {
        stinti_stack_frame frames[STINTI_DEEPEST_SAMPLE];
        stinti_backtrace trace = stinti_unwind_context(stinti_stack_sampling.unwinder, &stinti_sampled.bounds,
                                                       context, frames, STINTI_DEEPEST_SAMPLE);
        stinti_stack *stack = stinti_intern_stack(stinti_weighed_place(), frames, trace);
        if (stack) {
            stinti_weigh_growth(&stinti_sampled.faulting,
                                stinti_faults_in(&usage) - stinti_faults_in(&record->usage), context, stack,
                                trace.count ? stinti_loaded_function(frames) : 0);
            stinti_add_weight(stack, STINTI_STACK_CPU, time);
            stinti_add_weight(stack, STINTI_STACK_SAMPLES, 1);
        }
    }
    bool (*after_sample)(void) = STINTI_LOAD(stinti_stack_sampling.after_sample);
    if (after_sample && after_sample()) now = stinti_os_thread_cpu_time();
    record->generation = STINTI_LOAD(stinti_sampled_threads.generation);
    record->usage = usage;
    record->since = now;
    record->earlier = 0;
    /* A late sample is made up for. Counting from now would miss many ticks where the interval is a tick
     * long. */
    record->due =
        stinti_min(stinti_max(record->due + interval, now - STINTI_LONGEST_LATENESS), now + interval);
    /* The search opens a folder, which for that moment takes the lowest free descriptor. */
    if (!stinti_is_recorded()) stinti_search_threads_if_due();
    stinti_await_sample(record, record->due - now);
    stinti_raise(&stinti_log_totals()->samples.peak_resident, usage.max_resident);
    STINTI_ADD(stinti_log_totals()->samples.overhead, stinti_os_thread_cpu_time() - now);
}

/* It runs with every signal blocked. A SIGURG that is not a timer's is ignored or left pending, as it would
 * have been. */
__attribute__((no_sanitize("address"))) STINTI_LOCAL void stinti_on_sample_signal(int signal, void *info,
                                                                                  void *context) {
    const stinti_timer_signal *cause = (const stinti_timer_signal *)info;
    if (!cause) return;
    if (cause->code != STINTI_SI_TIMER && signal == STINTI_SAMPLE_SIGNAL && stinti_sampled.seems_blocked)
        stinti_leave_pending(info, context);
    if (cause->code != STINTI_SI_TIMER || stinti_sampled.has_left) return;
    if (!stinti_sampled.record) {
        int thread = stinti_thread_id();
        STINTI_EACH_IN_POOL (found, stinti_pool_of(thread))
            if (found == cause->value && STINTI_LOAD(found->pooled.user) == thread)
                stinti_sampled.record = found;
    }
    stinti_sampled_thread *record = stinti_sampled.record;
    if (!record || record != cause->value || record->is_paused || !stinti_provide_stack(&record->stack))
        return;
    int saved = errno;
    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)record->stack < STINTI_OS_STACK_SIZE)
        stinti_sample_stack(context);
    else
        stinti_os_call_on_stack(stinti_sample_stack, context, record->stack, STINTI_OS_STACK_SIZE);
    errno = saved;
}

typedef struct stinti_stack_request {
    stinti_registers registers;
    void (*use)(struct stinti_stack_request *request, const stinti_stack_frame *frames,
                stinti_backtrace trace);
    const void *return_address;
    stinti_recent_set *recent; /* or NULL */
    stinti_stack *stack;
    bool is_outside_handlers;
} stinti_stack_request;

typedef struct {
    stinti_pooled pooled;
    char *stack;
    stinti_recent_stacks recent;
} stinti_workspace;

STINTI_LOCAL void stinti_answer_stack_request(void *context) {
    stinti_stack_request *request = (stinti_stack_request *)context;
    stinti_stack_frame frames[STINTI_DEEPEST_SAMPLE];
    request->use(request, frames,
                 stinti_unwind_registers(stinti_stack_sampling.unwinder, &stinti_sampled.bounds,
                                         &request->registers, frames, STINTI_DEEPEST_SAMPLE));
}

/* Hands the caller's frames to `request->use`, on a stack of ours. Does nothing without memory. */
STINTI_HOT void stinti_request_stack(stinti_stack_request *request) {
    stinti_workspace *room =
        (stinti_workspace *)stinti_borrow(&stinti_stack_sampling.workspaces, sizeof *room, 1);
    if (!room) return;
    request->registers.known = stinti_capture_registers(&request->registers.values);
    request->registers.is_interrupted = true;
    uintptr_t start = request->registers.values[STINTI_REGISTER_SP];
    request->recent =
        request->return_address ? stinti_recent_set_for(&room->recent, start, request->return_address) : NULL;
    if (request->recent) request->stack = stinti_recall_stack(request->recent, start, stinti_weighed_place());
    if (!(request->recent && request->stack) && stinti_provide_stack(&room->stack))
        stinti_os_call_on_stack(stinti_answer_stack_request, request, room->stack, STINTI_OS_STACK_SIZE);
    stinti_hand_back(&room->pooled);
}

STINTI_LOCAL void stinti_intern_callers(stinti_stack_request *request, const stinti_stack_frame *frames,
                                        stinti_backtrace trace) {
    size_t own = 0;
    while (own < trace.count && frames[own].pc + 1 != (uintptr_t)request->return_address) own++;
    if (own == trace.count) own = 0;
    stint_place place = stinti_weighed_place();
    stinti_backtrace callers = trace;
    callers.count -= own;
    request->stack = stinti_intern_stack(place, frames + own, callers);
    if (request->recent)
        stinti_remember_stack(request->recent, request->registers.values[STINTI_REGISTER_SP], place,
                              request->stack, frames, trace);
}

STINTI_LOCAL stinti_stack *stinti_serve_stack_of_caller(const void *return_address) {
    stinti_stack_request request;
    request.use = stinti_intern_callers;
    request.return_address = return_address;
    request.stack = NULL;
    stinti_request_stack(&request);
    return request.stack;
}

STINTI_LOCAL void stinti_use_as_opening(stinti_stack_request *request, const stinti_stack_frame *frames,
                                        stinti_backtrace trace) {
    stinti_keep_opening(request->stack, frames, trace);
}

STINTI_LOCAL void stinti_note_opening(stint_place path) {
    stinti_stack_request request;
    request.use = stinti_use_as_opening;
    request.return_address = NULL;
    request.stack = stinti_stack_sampling.unwinder ? stinti_stack_root(path) : NULL;
    if (request.stack && !STINTI_LOAD(request.stack->data)) stinti_request_stack(&request);
}

STINTI_LOCAL void stinti_look_for_handlers(stinti_stack_request *request, const stinti_stack_frame *frames,
                                           stinti_backtrace trace) {
    request->is_outside_handlers = trace.end == STINTI_STACK_COMPLETE;
    for (size_t i = 0; i < trace.count; i++)
        if (!frames[i].module || stinti_os_ends_signal_handler(frames[i].pc + 1))
            request->is_outside_handlers = false;
}

STINTI_LOCAL bool stinti_is_outside_handlers(void) {
    stinti_stack_request request;
    request.use = stinti_look_for_handlers;
    request.return_address = NULL;
    request.is_outside_handlers = false;
    stinti_request_stack(&request);
    return request.is_outside_handlers;
}

#endif
