# The host tests alone, for variant.sh to build with another compiler, libc or back end.
cmake_minimum_required(VERSION 3.16)
project(stint_variant LANGUAGES C)

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)

function(stint_add_test)
endfunction()

get_filename_component(PROJECT_SOURCE_DIR ../../.. ABSOLUTE)
add_subdirectory(${PROJECT_SOURCE_DIR} stint)
add_subdirectory(${PROJECT_SOURCE_DIR}/tests/support support)
target_compile_options(stint_compiled PRIVATE -Werror ${RUNTIME_FLAGS})
target_compile_definitions(stint_compiled PUBLIC STINTI_CHECKED STINTI_SHOW_WARNINGS)
add_library(stint_checked ALIAS stint_compiled)
include(${PROJECT_SOURCE_DIR}/tests/host/programs.cmake)

# It compiles faster than -O0, which keeps every unused function of the header.
target_compile_options(host_suites PRIVATE -Og)

add_executable(host_tests_static)
target_link_libraries(host_tests_static PRIVATE host_suites -static)

add_executable(abi ../abi.c)
target_link_libraries(abi PRIVATE stint_test_support)
