# The host tests and the two programs that every variant of them needs.
set(host ${CMAKE_CURRENT_LIST_DIR})
add_compile_definitions(_GNU_SOURCE)

file(GLOB suites CONFIGURE_DEPENDS ${host}/*.c)
add_library(host_suites OBJECT ${suites})
target_compile_definitions(host_suites PRIVATE PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(host_suites PUBLIC stint::compiled stint_test_support m ${CMAKE_DL_LIBS})

# Its copy of the runtime is private, so it has to find the process's.
add_library(host_plugin MODULE ${host}/programs/module.c)
target_link_libraries(host_plugin PRIVATE stint::compiled -Wl,--version-script=${host}/programs/module.map)

add_executable(host_bare ${host}/programs/loader.c)
target_compile_definitions(host_bare PRIVATE STINT_DISABLE)
target_link_libraries(host_bare PRIVATE stint::stint ${CMAKE_DL_LIBS})

add_executable(host_tests)
target_link_libraries(host_tests PRIVATE host_suites)
add_dependencies(host_tests host_plugin host_bare)
