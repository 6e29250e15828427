# The host tests that SUITES lists, and the two programs that every variant of them needs.
set(host ${CMAKE_CURRENT_LIST_DIR})
add_compile_definitions(_GNU_SOURCE)

list(TRANSFORM SUITES REPLACE .+ ${host}/\\0.c OUTPUT_VARIABLE sources)
add_library(host_suites OBJECT ${host}/host.c ${sources})
target_compile_definitions(host_suites PRIVATE PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(host_suites PUBLIC stint_checked stint_test_support m ${CMAKE_DL_LIBS})

# Its copy of the runtime is private, so it has to find the process's.
add_library(host_plugin MODULE ${host}/programs/module.c)
target_link_libraries(host_plugin PRIVATE stint_checked -Wl,--version-script=${host}/programs/module.map)

add_executable(host_bare ${host}/programs/loader.c)
target_compile_definitions(host_bare PRIVATE STINT_DISABLE)
target_link_libraries(host_bare PRIVATE stint::stint ${CMAKE_DL_LIBS})

add_executable(host_tests)
target_link_libraries(host_tests PRIVATE host_suites)
if(plugins IN_LIST SUITES)
  add_dependencies(host_tests host_plugin host_bare)
endif()
