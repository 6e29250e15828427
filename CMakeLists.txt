cmake_minimum_required(VERSION 3.20)

file(STRINGS include/stint/core/mode.h version REGEX "define STINT_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(stint VERSION ${version} DESCRIPTION "Measure time and memory from one C header" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(STINT_BUILD_TESTS "Build stint's tests and examples, and offer its benchmarks" ${is_top_level})
option(STINT_INSTALL "Build the command and the compiled libraries, and install everything" ${is_top_level})

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 11)
if(is_top_level)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_C_FLAGS_RELEASE -O2)
  set(CMAKE_CXX_FLAGS_RELEASE -O2)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endif()

# A project that only uses the header builds nothing of stint.
set(on_demand "")
if(NOT STINT_INSTALL)
  set(on_demand EXCLUDE_FROM_ALL)
endif()
include(tools/cmake/libraries.cmake)
add_subdirectory(tools/stint ${on_demand})

if(STINT_INSTALL)
  include(tools/cmake/install.cmake)
endif()

if(STINT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
