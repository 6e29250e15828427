# Each format is read by the program that it is for. speedscope is found on PATH, or in the build folder after
#     npm install --no-save --no-package-lock --prefix BUILD speedscope@1.25.0
add_executable(export_workload workload.c)
target_compile_definitions(export_workload PRIVATE _GNU_SOURCE)
target_link_libraries(export_workload PRIVATE stint::compiled)

find_package(Python3 3.8 QUIET COMPONENTS Interpreter)
foreach(format csv folded pprof trace)
  if(Python3_FOUND)
    stint_add_test(export_${format} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${format}.py
                   $<TARGET_FILE:stint_command> $<TARGET_FILE:export_workload>)
  else()
    stint_skip_test(export_${format} python3)
  endif()
endforeach()
