if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  stint_skip_test(memory "Linux")
  return()
endif()

foreach(subject peaks history retention blame)
  add_executable(memory_${subject} ${subject}.c)
  target_compile_definitions(memory_${subject} PRIVATE _GNU_SOURCE STINT_COMMAND="$<TARGET_FILE:stint_command>")
  target_link_libraries(memory_${subject} PRIVATE stint_test_support stint_checked)
  stint_add_test(memory_${subject} memory_${subject})
endforeach()
target_link_libraries(memory_retention PRIVATE stint::heap)
target_link_libraries(memory_blame PRIVATE stint::heap stint::stacks)

# The heap cannot be counted under a sanitizer, so these have a runtime of their own without one.
add_library(memory_parts STATIC heap/subject.c ${PROJECT_BINARY_DIR}/compiled.c)
set_source_files_properties(${PROJECT_BINARY_DIR}/compiled.c PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(memory_parts PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(memory_parts PUBLIC STINT_EXTERN _GNU_SOURCE)
target_compile_options(memory_parts PUBLIC -fno-sanitize=all -gdwarf-4) # older valgrinds misread DWARF 5
target_link_libraries(memory_parts PUBLIC stint::stint ${CMAKE_DL_LIBS} -fno-sanitize=all)

add_library(memory_with_stacks STATIC ${PROJECT_BINARY_DIR}/heap.c ${PROJECT_BINARY_DIR}/stacks.c)
target_link_libraries(memory_with_stacks PRIVATE memory_parts)
# clang-tidy would go through the runtime once more for each.
set_target_properties(memory_parts memory_with_stacks PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(memory_subject heap/counter.c)
target_link_libraries(memory_subject PRIVATE memory_parts)

add_executable(memory_owners heap/owners.c)
target_compile_options(memory_owners PRIVATE -O2)
target_link_libraries(memory_owners PRIVATE memory_parts m)

foreach(way libc owners linking system_calls checking bypass jemalloc tcmalloc mimalloc musl operators sanitizers valgrind
            turmoil dhat)
  stint_add_test(heap_${way} sh ${CMAKE_CURRENT_SOURCE_DIR}/heap.sh ${way} ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER}
                 $<TARGET_FILE:memory_parts> $<TARGET_FILE:memory_subject> $<TARGET_FILE:stint_command>
                 $<TARGET_FILE:memory_owners> $<TARGET_FILE:memory_with_stacks>)
endforeach()
