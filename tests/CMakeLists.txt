# A test that lacks a package says which and exits with 77. CI treats that as a failure.
function(stint_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

function(stint_skip_test name package)
  message(STATUS "Test ${name} is skipped: it needs ${package}")
  stint_add_test(${name} sh -c "echo 'skipped: needs ${package}' && exit 77")
endfunction()

add_subdirectory(support)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
