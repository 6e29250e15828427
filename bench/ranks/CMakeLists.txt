add_executable(bench_ranks ranks.c)
target_link_libraries(bench_ranks PRIVATE mpi_simulation)
