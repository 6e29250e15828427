cmake_minimum_required(VERSION 3.16)
project(stint VERSION 1.0.0 DESCRIPTION "Measure time and memory from one C header" LANGUAGES C)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_library(stint INTERFACE)
add_library(stint::stint ALIAS stint)
target_include_directories(stint INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(stint INTERFACE Threads::Threads)

# The runtime compiled once, for the files that get STINT_EXTERN by linking this.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/runtime.c
     CONTENT "#define STINT_IMPLEMENTATION\n#define STINT_QUIET\n#include <stint/stint.h>\n")
add_library(stint_compiled STATIC ${PROJECT_BINARY_DIR}/runtime.c)
add_library(stint::compiled ALIAS stint_compiled)
set_target_properties(stint_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(stint_compiled INTERFACE STINT_EXTERN)
target_link_libraries(stint_compiled PUBLIC stint)

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  return()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)

enable_testing()
foreach(folder tools/stint examples tests bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
