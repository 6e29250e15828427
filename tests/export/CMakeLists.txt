# Each format is read by the program that it is for. speedscope is found on PATH, or in the build folder after
#     npm install --no-save --no-package-lock --prefix BUILD speedscope@1.25.0
add_executable(export_workload workload.c)
target_compile_definitions(export_workload PRIVATE _GNU_SOURCE)
target_link_libraries(export_workload PRIVATE stint_checked)

foreach(format csv folded pprof trace)
  stint_add_python_test(export_${format} test_${format}.py $<TARGET_FILE:export_workload>)
endforeach()
