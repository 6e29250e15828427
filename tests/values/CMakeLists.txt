add_executable(values_reals reals.c)
target_link_libraries(values_reals PRIVATE stint_test_support)
target_compile_options(values_reals PRIVATE -ffast-math)
stint_add_test(values_reals values_reals)

stint_add_python_test(values_command command.py)
stint_add_python_test(values_tables tables.py)
