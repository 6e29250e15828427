# It runs only when asked for: cmake --build build --target bench_build
# Without these options, build.py takes minutes and measures the slowdown more closely.
add_custom_target(bench_build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build.py $<TARGET_FILE:stint_command>
                  --units 3 --rounds 3 --tool ninja
                  DEPENDS stint_command USES_TERMINAL)
