# It needs uftrace and libstb-dev, and runs only when asked for: cmake --build build --target bench_calls
add_custom_target(bench_calls COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/calls.sh ${PROJECT_SOURCE_DIR}/include
                                      ${CMAKE_C_COMPILER} USES_TERMINAL)
