/* Starts ranks on this machine alone, with MPICH or Open MPI, and more of them than it has cores. */
#ifndef STINT_TESTS_MPI_LAUNCH_H
#define STINT_TESTS_MPI_LAUNCH_H

#include "support.h"

/* LOCALLY is the path of locally.sh. */
#define RUN_RANKS(count, setting, ...) RUN("env", setting, "sh", LOCALLY, MPIEXEC, "-n", #count, __VA_ARGS__)

#endif
