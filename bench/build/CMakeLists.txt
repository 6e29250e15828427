# It takes minutes, so it runs only when asked for: cmake --build build --target bench_build
add_custom_target(bench_build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build.py $<TARGET_FILE:stint_command>
                  DEPENDS stint_command USES_TERMINAL)
