/* The one file that the instrumented programs add. */
#include <stint/calls.h>
