if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  stint_skip_test(abi "Linux")
  return()
endif()

stint_add_test(abi_pinned sh ${CMAKE_CURRENT_SOURCE_DIR}/pinned.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER})
stint_add_test(abi_mismatch sh ${CMAKE_CURRENT_SOURCE_DIR}/mismatch.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER}
               $<TARGET_FILE:stint_command>)
