! The calls of the module gptl that need MPI.
program ranks
    use gptl
    use mpi
    implicit none
    integer :: rank, error

    if (gptlinitialize() /= 0) error stop
    call mpi_init(error)
    call mpi_comm_rank(mpi_comm_world, rank, error)
    if (gptlstartstop_val("solve", 1d0 + 2*rank) /= 0) error stop
    if (gptlbarrier(mpi_comm_world, "wait  ") /= 0) error stop
    if (gptlpr_summary(mpi_comm_world) /= 0) error stop
    if (gptlpr_summary_file(mpi_comm_world, "job.json  ") /= 0) error stop
    call mpi_finalize(error)
    if (gptlpr_summary(mpi_comm_world) /= -1) error stop
end program
