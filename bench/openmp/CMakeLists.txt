# It needs gcc, clang with libomp, and valgrind: cmake --build build --target bench_openmp
add_custom_target(bench_openmp COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/openmp.sh ${PROJECT_SOURCE_DIR}/include USES_TERMINAL)
