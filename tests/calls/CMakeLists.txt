add_library(calls_outline STATIC outline.c)
target_link_libraries(calls_outline PUBLIC stint_test_support)

add_executable(calls_every every.c)
target_link_libraries(calls_every PRIVATE calls_outline stint::compiled)
stint_add_test(calls_every calls_every)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  stint_skip_test(calls "Linux")
  return()
endif()

# The scripts build the instrumented programs, and these two check what they report.
foreach(checker trees names)
  add_executable(calls_${checker} ${checker}.c)
  target_link_libraries(calls_${checker} PRIVATE calls_outline ${CMAKE_DL_LIBS})
endforeach()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
foreach(toolchain gcc clang sanitized valgrind musl aarch64)
  stint_add_test(calls_${toolchain} sh ${here}/builds.sh $<TARGET_FILE:calls_trees> ${toolchain})
endforeach()
stint_add_test(calls_names sh ${here}/modules.sh $<TARGET_FILE:calls_names>)
stint_add_test(calls_refusal sh ${here}/refusal.sh)
stint_add_test(calls_gprof sh ${here}/gprof.sh $<TARGET_FILE:stint_command>)
