/* All that a program needs to add. */
#include <stint/mpi_calls.h>
