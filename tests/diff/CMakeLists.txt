set(here ${CMAKE_CURRENT_SOURCE_DIR})
stint_add_test(diff sh ${here}/diff.sh $<TARGET_FILE:stint_command>)

add_executable(diff_rates rates.c)
target_link_libraries(diff_rates PRIVATE stint_test_support stint_tool)
stint_add_test(diff_rates diff_rates)

find_program(STINT_PYTHON python3)
find_program(STINT_CMARK cmark-gfm)
if(STINT_PYTHON AND STINT_CMARK)
  stint_add_test(diff_outputs ${STINT_PYTHON} -B ${here}/outputs.py $<TARGET_FILE:stint_command>)
else()
  stint_skip_test(diff_outputs "python3 and cmark-gfm")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  stint_add_test(diff_namesakes sh ${here}/namesakes.sh $<TARGET_FILE:stint_command> ${CMAKE_C_COMPILER}
                 $<TARGET_FILE:stint_calls> $<TARGET_FILE:stint_compiled>)
else()
  stint_skip_test(diff_namesakes "Linux")
endif()
