# Each example is also a test: it must succeed, and print a line that matches each pattern.
function(stint_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 example "" "SOURCE" "LINK;RUN_WITH;PRINTS")
  if(NOT example_SOURCE)
    set(example_SOURCE ${name}.c)
  endif()
  add_executable(example_${name} ${example_SOURCE})
  target_link_libraries(example_${name} PRIVATE stint::compiled ${example_LINK})
  stint_add_test(example_${name} sh ${PROJECT_SOURCE_DIR}/tests/docs/example.sh ${example_PRINTS} --
                 ${example_RUN_WITH} $<TARGET_FILE:example_${name}>)
endfunction()

stint_add_example(first PRINTS "^main +1 " "^  smooth +10 .* \\+3[2-4]\\.. MiB" "^TOTAL")
stint_add_example(sampling PRINTS "^not sampled .* [0-9]\\... MiB$" "^sampled .* 12[0-9] MiB +3$")
stint_add_example(component PRINTS "^  drain_queue +4 .* 100 .* -100 +40$")
stint_add_example(growth PRINTS "^Begin sub RSS grew to" "^End sub RSS grew to +[0-9]{2}\\.")
stint_add_example(live PRINTS "live now +(9\\.9|10\\.).* MiB" "kept by allocator +9[01]\\.. MiB")
stint_add_example(thread_pool PRINTS "\\[async\\]" "^per thread")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_C_FLAGS MATCHES "sanitize=(thread|memory)")
  stint_add_example(stacks PRINTS "^digit_sum +check +~" "^Stacks: [0-9]+ samples")
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_C_FLAGS MATCHES "sanitize")
  stint_add_example(leak RUN_WITH $<TARGET_FILE:stint_command> record PRINTS "^audit .* (growing|levelled)$" "^write_report .* 100 MiB")
endif()
stint_add_example(fill LINK stint::calls RUN_WITH env STINT_COMPONENTS=wall_clock,minor_faults
                  PRINTS minor_faults "^  fill_column +1 " "^  fill_row +1 ")
if(TARGET stint::fortran)
  stint_add_example(heat SOURCE heat.f90 LINK stint::fortran PRINTS "^near the edge: +[0-9.]+$" "^solve +1 " "^  sweep +200 ")
else()
  stint_skip_test(example_heat gfortran)
endif()

find_package(OpenMP QUIET COMPONENTS C)
find_package(MPI QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  stint_add_example(openmp LINK OpenMP::OpenMP_C
                    PRINTS "^per thread" "^  solve .parallel 1. +4 +4 " "^  solve .parallel 1. wait +4 +4 ")
else()
  stint_skip_test(example_openmp "OpenMP (libomp-dev for clang)")
endif()
if(OpenMP_C_FOUND AND MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
  stint_add_example(mpi_openmp LINK OpenMP::OpenMP_C MPI::MPI_C
                    RUN_WITH env OMP_NUM_THREADS=2 ${MPIEXEC_EXECUTABLE} -n 2
                    PRINTS "^114155 primes below 1500000$" "^per rank")
else()
  stint_skip_test(example_mpi_openmp "OpenMP, mpich and libmpich-dev")
endif()
if(MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
  stint_add_example(mpi_unedited LINK stint::mpi_calls MPI::MPI_C
                    RUN_WITH sh ${PROJECT_SOURCE_DIR}/tests/mpi/locally.sh ${MPIEXEC_EXECUTABLE} -n 2
                    PRINTS "^MPI_Allreduce +100 .* 800 B +800 B$" "^MPI calls take ")
else()
  stint_skip_test(example_mpi_unedited "mpich and libmpich-dev")
endif()
