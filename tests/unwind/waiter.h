/* What waiter.c writes before it waits. */
#ifndef STINT_TESTS_UNWIND_WAITER_H
#define STINT_TESTS_UNWIND_WAITER_H

#include "subject.h"

typedef struct {
    int thread;
    stack own; /* its modules are in the other process */
    uintptr_t functions[CAPACITY];
    stinti_registers registers;
    size_t size;
    char bytes[1 << 18];
} testimony;

#endif
