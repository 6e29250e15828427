if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  stint_skip_test(portability "Linux")
  return()
endif()

add_executable(portability_abi abi.c)
target_compile_definitions(portability_abi PRIVATE _GNU_SOURCE)
target_link_libraries(portability_abi PRIVATE stint_test_support)
stint_add_test(portability_abi portability_abi)

add_library(portability_interface OBJECT whole_interface.c)
target_link_libraries(portability_interface PRIVATE stint::compiled)
stint_add_test(portability_unsupported sh ${CMAKE_CURRENT_SOURCE_DIR}/unsupported.sh)

foreach(variant static musl aarch64 posix lto_gcc lto_clang asan tsan)
  stint_add_test(portability_${variant} sh ${CMAKE_CURRENT_SOURCE_DIR}/variant.sh ${variant})
endforeach()
