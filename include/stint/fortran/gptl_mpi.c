/* The calls of gptl.f90 and gptl.inc that need MPI. Compile it with the program's own MPI. */
#include "../compat/gptlmpi.h"

#include "external.h"

/* Converting a handle outside MPI's lifetime is an error that can end the program. */
STINTI_LOCAL MPI_Comm stinti_communicator_of(const MPI_Fint *handle) {
    int has_begun = 0, has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended ? MPI_Comm_f2c(*handle) : MPI_COMM_NULL;
}

STINTI_EXTERNAL(gptlpr_summary)(const MPI_Fint *communicator) {
    return GPTLpr_summary(stinti_communicator_of(communicator));
}

STINTI_EXTERNAL(gptlpr_summary_file)(const MPI_Fint *communicator, const char *name, size_t length) {
    STINTI_TERMINATE(name, length);
    return GPTLpr_summary_file(stinti_communicator_of(communicator), name);
}

STINTI_EXTERNAL(gptlbarrier)(const MPI_Fint *communicator, const char *name, size_t length) {
    STINTI_TERMINATE(name, length);
    return GPTLbarrier(stinti_communicator_of(communicator), name);
}
