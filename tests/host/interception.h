/* Lets a test see the system calls of the commands that it runs, on all their threads, and make them fail. */
#ifndef STINT_TESTS_INTERCEPTION_H
#define STINT_TESTS_INTERCEPTION_H

#include <stddef.h>
#include <stdint.h>

/* Gives an errno value for the call to fail with, or 0. The caller waits meanwhile. */
typedef int (*call_judge)(int number, const unsigned long long *arguments);

/* From here on, these calls of this thread and of its children go before the judge, on another thread. */
void intercept_calls(const int *numbers, size_t count, call_judge judge);

#endif
