/* Big work on stint's own stack, from threads with small ones. Prints what it finds. */
#include <stint/os/os.h>

#include <pthread.h>
#include <stdio.h>
#include <unwind.h>

enum { thread_count = 4 };

typedef struct {
    int nesting;
    void *caller; /* a return address on the thread's own stack */
    bool has_unwound;
} job;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context) {
    job *work = context;
    if (_Unwind_GetIP(frame) == (uintptr_t)work->caller) work->has_unwound = true;
    return _URC_NO_REASON;
}

static void use_much_stack(void *context) {
    job *work = context;
    volatile unsigned char room[200 << 10];
    for (size_t at = sizeof room; at; at -= 1024) room[at - 1] = (unsigned char)work->nesting;
    if (work->nesting--)
        stinti_os_call_on_own_stack(use_much_stack, work);
    else
        _Unwind_Backtrace(visit_frame, work);
    work->nesting = room[1023];
}

static void *run_jobs(void *successes) {
    for (int round = 0; round < 10; round++) {
        job work = {round % 3, __builtin_return_address(0), false};
        stinti_os_call_on_own_stack(use_much_stack, &work);
        STINTI_ADD(*(int *)successes, work.has_unwound && work.nesting == round % 3);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[thread_count];
    pthread_attr_t small;
    int successes = 0;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    for (int i = 0; i < thread_count; i++) pthread_create(&threads[i], &small, run_jobs, &successes);
    for (int i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
    printf("%d\n", successes);
}
