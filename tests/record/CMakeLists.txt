find_package(Python3 3.8 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  stint_skip_test(record python3)
  return()
endif()

# They share the export tests' fixture.
set(python ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/export ${Python3_EXECUTABLE} -B)
stint_add_test(record_stacks_as_regions ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_stacks.py $<TARGET_FILE:stint_command> -)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

# These stand for other people's programs, so they get none of this build's flags.
set(CMAKE_C_FLAGS "")
set(CMAKE_EXE_LINKER_FLAGS "")
foreach(kind plain regions headers)
  add_executable(record_${kind} program.c)
  target_compile_definitions(record_${kind} PRIVATE _GNU_SOURCE)
  target_compile_options(record_${kind} PRIVATE -O1 -g -fno-optimize-sibling-calls)
  target_link_libraries(record_${kind} PRIVATE Threads::Threads)
endforeach()
target_compile_definitions(record_regions PRIVATE WITH_REGIONS)
target_compile_definitions(record_headers PRIVATE WITH_REGIONS WITH_HEADERS)
target_link_libraries(record_regions PRIVATE stint::stint)
target_link_libraries(record_headers PRIVATE stint::stint)

foreach(part Endings Children Programs Checkpoints Lines)
  string(TOLOWER ${part} name)
  stint_add_test(record_${name} ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} ${python}
                 ${CMAKE_CURRENT_SOURCE_DIR}/test_record.py $<TARGET_FILE:stint_command> $<TARGET_FILE:record_plain> ${part})
endforeach()
