/* Makes each MPI call a region, and merges the ranks' profiles in MPI_Finalize. Include it in one file of the
 * program, which needs no other change:
 *
 *     #include <stint/mpi_calls.h>
 *
 * It defines MPI's functions, and hands each call on through the profiling interface, PMPI.
 *
 * SPDX-License-Identifier: MIT */
#ifndef STINTI_MPI_CALLS_H
#define STINTI_MPI_CALLS_H

/* The program's choice of warnings is for its own code. */
#if defined(__INCLUDE_LEVEL__) && __INCLUDE_LEVEL__ && !defined(STINTI_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include "mpi.h"

#ifndef STINTI_DISABLED

#if MPI_VERSION < 3
#error "<stint/mpi_calls.h> needs MPI 3.0 or later"
#endif

#include "base/shield.h"

#include "mpi_calls/fortran.h"
#include "mpi_calls/wrappers.h"

#include "base/shield.h"

#endif

#endif
