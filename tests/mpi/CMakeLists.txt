add_library(mpi_simulation STATIC simulation.c)
target_include_directories(mpi_simulation PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(mpi_simulation PUBLIC stint_test_support)

add_executable(mpi_reduction reduction.c)
target_link_libraries(mpi_reduction PRIVATE mpi_simulation)
stint_add_test(mpi_reduction mpi_reduction)

find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR NOT MPIEXEC_EXECUTABLE)
  stint_skip_test(mpi "mpich and libmpich-dev")
  return()
endif()

add_executable(mpi_other_program other_program.c)
target_link_libraries(mpi_other_program PRIVATE stint::compiled MPI::MPI_C)

foreach(subject ranks gptl_ranks)
  add_executable(mpi_${subject} ${subject}.c)
  target_link_libraries(mpi_${subject} PRIVATE stint_test_support stint::compiled MPI::MPI_C)
  target_compile_definitions(mpi_${subject} PRIVATE MPIEXEC="${MPIEXEC_EXECUTABLE}")
  stint_add_test(mpi_${subject} mpi_${subject})
endforeach()
target_compile_definitions(mpi_ranks PRIVATE STINT="$<TARGET_FILE:stint_command>"
                                             OTHER_PROGRAM="$<TARGET_FILE:mpi_other_program>")
add_dependencies(mpi_ranks stint_command mpi_other_program)
target_include_directories(mpi_gptl_ranks PRIVATE ${PROJECT_SOURCE_DIR}/include/stint/compat)
target_link_libraries(mpi_gptl_ranks PRIVATE stint::mpi_calls)
