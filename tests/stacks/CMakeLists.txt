stint_add_test(stacks_files sh ${CMAKE_CURRENT_SOURCE_DIR}/files.sh $<TARGET_FILE:stint_command>)

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64"
   OR NOT CMAKE_CXX_COMPILER OR CMAKE_C_FLAGS MATCHES "sanitize=(thread|memory)")
  stint_skip_test(stacks "Linux on x86-64 or AArch64, g++, and a build without the thread or memory sanitizer")
  return()
endif()
enable_language(CXX)

add_library(stacks_subject OBJECT subject.c)
target_compile_definitions(stacks_subject PUBLIC _GNU_SOURCE)
if(CMAKE_C_FLAGS MATCHES "sanitize=[a-z,]*address")
  target_compile_definitions(stacks_subject PUBLIC IS_SANITIZED)
endif()
target_include_directories(stacks_subject PRIVATE ${PROJECT_SOURCE_DIR}/tools/stint)
target_link_libraries(stacks_subject PUBLIC stint_test_support)

foreach(name first second stripped)
  add_library(stacks_${name} MODULE plugin.c)
  target_compile_definitions(stacks_${name} PRIVATE _GNU_SOURCE NAME=${name})
  target_include_directories(stacks_${name} PRIVATE ../support)
  target_link_libraries(stacks_${name} PRIVATE stint::stint)
endforeach()
target_link_options(stacks_stripped PRIVATE -s)

foreach(name samples host frames)
  add_executable(stacks_${name} ${name}.c)
  target_link_libraries(stacks_${name} PRIVATE stacks_subject stint::stacks stint::compiled)
  add_dependencies(stacks_${name} stacks_first stacks_second stacks_stripped)
  stint_add_test(stacks_${name} env STINT_OUTPUT=none PLUGINS=${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:stacks_${name}>)
endforeach()
target_sources(stacks_frames PRIVATE throwing.cpp)

separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
set(variants glibc musl aarch64 elsewhere)
if(NOT CMAKE_C_FLAGS MATCHES "sanitize") # which leaves no heap to count, and needs its own compiler to link
  list(APPEND variants together fortran mpi)
endif()
foreach(variant ${variants})
  stint_add_test(stacks_${variant} sh ${CMAKE_CURRENT_SOURCE_DIR}/builds.sh ${variant} $<TARGET_FILE:stint_command>
                 ${CMAKE_C_COMPILER} $<TARGET_FILE:stint_compiled> $<TARGET_FILE:stint_stacks> ${flags})
endforeach()
