set(STINT_BENCH_GPTL "" CACHE PATH "Where GPTL is installed, for the benchmarks to link it")
set(STINT_BENCH_CALIPER "" CACHE PATH "Where Caliper is installed, for the benchmarks to link it")

add_library(bench_regions_library SHARED library.c)
target_link_libraries(bench_regions_library PRIVATE stint::stint)

# The runtime is the one that a plain #include gives, not the fully optimised stint::compiled.
add_executable(bench_regions own.c main.c peers.c)
set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS STINT_EXTERN)
target_link_libraries(bench_regions PRIVATE stint::stint bench_regions_library)
find_package(OpenMP QUIET COMPONENTS C) # which GPTL is usually built with
foreach(peer GPTL CALIPER)
  if(STINT_BENCH_${peer})
    string(TOLOWER ${peer} library)
    find_library(${peer}_LIBRARY ${library} PATHS ${STINT_BENCH_${peer}} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
    target_link_libraries(bench_regions PRIVATE ${${peer}_LIBRARY} m $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_C>)
    target_include_directories(bench_regions SYSTEM PRIVATE ${STINT_BENCH_${peer}}/include)
    target_compile_definitions(bench_regions PRIVATE WITH_${peer})
  endif()
endforeach()
find_library(GPTL_UNWIND_LIBRARY unwind) # which GPTL uses wherever it finds it
if(STINT_BENCH_GPTL AND GPTL_UNWIND_LIBRARY)
  target_link_libraries(bench_regions PRIVATE ${GPTL_UNWIND_LIBRARY})
endif()

add_executable(bench_footprint footprint.c)
target_link_libraries(bench_footprint PRIVATE stint::stint)
