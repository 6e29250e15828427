! The same calls through the binding that BINDING chooses: 77 for mpif.h, 90 for mpi, 2008 for mpi_f08.
program bindings
#if BINDING == 2008
    use mpi_f08
    implicit none
    type(MPI_Request) :: request
#elif BINDING == 90
    use mpi
    implicit none
    integer :: request
#else
    implicit none
    include 'mpif.h'
    integer :: request
#endif
    integer :: rank, error, given(5), room(9), total(3)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    given = rank
    total = 1
    call MPI_Irecv(room, 9, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request, error)
    call MPI_Send(given, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call MPI_Allreduce(MPI_IN_PLACE, total, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (any(total /= 2) .or. room(5) /= 1 - rank) error stop 'wrong data'
    call MPI_Finalize(error)
end program
