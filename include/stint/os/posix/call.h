/* Brackets calls into libc, so that they leave errno alone and are not where the thread is cancelled. */
#ifndef STINTI_OS_POSIX_CALL_H
#define STINTI_OS_POSIX_CALL_H

#include "../terms.h"

#include <pthread.h>

typedef struct {
    int saved_errno, cancel_state;
} stinti_call;

STINTI_LOCAL stinti_call stinti_call_begin(void) {
    stinti_call call = {errno, 0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    return call;
}

/* Gives errno if `result` is negative, and 0 otherwise. */
STINTI_LOCAL int stinti_call_end(stinti_call call, long result) {
    int error = result >= 0 ? 0 : errno ? errno : EIO;
    pthread_setcancelstate(call.cancel_state, &call.cancel_state);
    errno = call.saved_errno;
    return error;
}

#endif
