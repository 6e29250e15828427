# `cmake --build build --target bench` runs them all, one after another; `bench_programs` only builds them.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

foreach(folder regions memory threads command ranks calls stacks openmp build)
  add_subdirectory(${folder})
endforeach()

set(programs bench_regions bench_footprint bench_memory_live bench_memory_pairs bench_memory_sampler bench_threads bench_command
             bench_ranks)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  add_subdirectory(unwind)
  list(APPEND programs bench_unwind)
endif()
if(TARGET stint::fortran)
  add_subdirectory(fortran)
  list(APPEND programs bench_fortran)
endif()
if(TARGET bench_mpi_calls)
  list(APPEND programs bench_mpi_calls)
endif()
add_custom_target(bench_programs DEPENDS ${programs} stint_command)

foreach(program ${programs})
  list(APPEND commands COMMAND ${CMAKE_COMMAND} -E echo "== ${program}" COMMAND ${program})
endforeach()
add_custom_target(
  bench ${commands}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/regions/instructions.sh $<TARGET_FILE:bench_regions>
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/regions/compile.sh ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/memory/following.py $<TARGET_FILE:stint_command>
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/memory/accuracy.py $<TARGET_FILE:stint_command>
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/calls/calls.sh ${PROJECT_SOURCE_DIR}/include ${CMAKE_C_COMPILER}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stacks/stacks.py ${PROJECT_SOURCE_DIR}/include ${CMAKE_C_COMPILER}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/openmp/openmp.sh ${PROJECT_SOURCE_DIR}/include
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build/build.py $<TARGET_FILE:stint_command>
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/record/record.py $<TARGET_FILE:stint_command>
  DEPENDS bench_programs
  USES_TERMINAL VERBATIM)
