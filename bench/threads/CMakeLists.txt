add_executable(bench_threads threads.c)
target_compile_definitions(bench_threads PRIVATE _GNU_SOURCE)
target_link_libraries(bench_threads PRIVATE stint::compiled)
