add_executable(bench_ranks ranks.c)
target_link_libraries(bench_ranks PRIVATE mpi_simulation)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(bench_mpi_calls mpi_calls.c)
  target_link_libraries(bench_mpi_calls PRIVATE stint::compiled MPI::MPI_C)
endif()
