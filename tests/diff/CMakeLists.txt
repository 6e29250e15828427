stint_add_test(diff sh ${CMAKE_CURRENT_SOURCE_DIR}/diff.sh $<TARGET_FILE:stint_command>)
