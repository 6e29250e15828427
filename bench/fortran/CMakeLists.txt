add_executable(bench_fortran main.c laps.f90)
target_link_libraries(bench_fortran PRIVATE stint::fortran)
set_target_properties(bench_fortran PROPERTIES LINKER_LANGUAGE C)
