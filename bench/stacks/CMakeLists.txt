# It needs gperftools, perf and libstb-dev, and runs only when asked for: cmake --build build --target bench_stacks
add_custom_target(bench_stacks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stacks.py ${PROJECT_SOURCE_DIR}/include
                                       ${CMAKE_C_COMPILER} USES_TERMINAL)
