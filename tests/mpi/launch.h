/* Starts ranks on this machine alone, with MPICH or Open MPI, and more of them than it has cores. */
#ifndef STINT_TESTS_MPI_LAUNCH_H
#define STINT_TESTS_MPI_LAUNCH_H

#include "support.h"

#define RUN_RANKS(count, setting, ...)                                                                  \
    RUN("env", setting, "HYDRA_IFACE=lo", "UCX_TLS=self,sm", "OMPI_MCA_pml=ob1",                        \
        "OMPI_MCA_btl=^tcp,uct,ofi,usnic", "OMPI_MCA_rmaps_base_oversubscribe=1",                       \
        "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", "ASAN_OPTIONS=detect_leaks=0", MPIEXEC, \
        "-n", #count, __VA_ARGS__)

#endif
