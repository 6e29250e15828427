add_executable(top_subject subject.c)
target_compile_definitions(top_subject PRIVATE _GNU_SOURCE)
target_link_libraries(top_subject PRIVATE stint::compiled)

add_executable(top_phases phases.c)
target_compile_options(top_phases PRIVATE -O0 -fno-sanitize=all)
target_link_options(top_phases PRIVATE -fno-sanitize=all)

find_program(STINT_PYTHON python3)
find_program(STINT_TMUX tmux)

# add_top_test(NAME SUBJECT IS_POSSIBLE NEEDS)
function(add_top_test name subject is_possible needs)
  if(STINT_PYTHON AND is_possible)
    stint_add_test(top_${name} ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/diff ${STINT_PYTHON} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py $<TARGET_FILE:stint_command> $<TARGET_FILE:${subject}>)
  else()
    stint_skip_test(top_${name} "${needs}")
  endif()
endfunction()

string(COMPARE EQUAL ${CMAKE_SYSTEM_NAME} Linux is_linux)
add_top_test(pipe top_subject ${is_linux} "python3 and Linux")
add_top_test(terminal top_subject ${STINT_TMUX} "python3 and tmux")
add_top_test(record top_phases ${is_linux} "python3 and Linux")
