add_executable(study_subject subject.c)
target_compile_definitions(study_subject PRIVATE _GNU_SOURCE)
target_link_libraries(study_subject PRIVATE stint_checked)

stint_add_python_test(study study.py $<TARGET_FILE:study_subject>)
