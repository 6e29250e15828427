add_executable(bench_command command.c)
target_link_libraries(bench_command PRIVATE stint_test_support stint_tool)
target_compile_definitions(bench_command PRIVATE STINT="$<TARGET_FILE:stint_command>")
add_dependencies(bench_command stint_command)
