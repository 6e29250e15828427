add_executable(study_subject subject.c)
target_compile_definitions(study_subject PRIVATE _GNU_SOURCE)
target_link_libraries(study_subject PRIVATE stint::compiled)

find_program(STINT_PYTHON python3)
if(STINT_PYTHON)
  stint_add_test(study ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/diff ${STINT_PYTHON} -B
                 ${CMAKE_CURRENT_SOURCE_DIR}/study.py $<TARGET_FILE:stint_command> $<TARGET_FILE:study_subject>)
else()
  stint_skip_test(study "python3")
endif()
