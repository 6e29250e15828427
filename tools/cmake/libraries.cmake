# The targets that a project links: stint::stint, stint::compiled and one for each opt-in header.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_library(stint INTERFACE)
add_library(stint::stint ALIAS stint)
target_include_directories(stint INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(stint INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# It is optimised in a debug build too, since its cost would be charged to the program's regions.
function(stint_add_library name source)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.c CONTENT "${source}")
  add_library(stint_${name} STATIC ${on_demand} ${PROJECT_BINARY_DIR}/${name}.c)
  add_library(stint::${name} ALIAS stint_${name})
  set_target_properties(stint_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  target_compile_options(stint_${name} PRIVATE -O2)
  target_link_libraries(stint_${name} PUBLIC stint)
endfunction()

# It is quiet, so that the files that use it decide whether the process reports.
stint_add_library(compiled "#define STINT_IMPLEMENTATION\n#define STINT_QUIET\n#include <stint/stint.h>\n")
target_compile_definitions(stint_compiled INTERFACE STINT_EXTERN)

stint_add_library(calls "#include <stint/calls.h>\n")
# Before inlining, clang takes the addresses of functions that the C++ library does not have, and linking fails.
set(when $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-after-inlining>)
target_compile_options(stint_calls INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-finstrument-functions${when}>)
# Under link-time optimisation gcc asks for the hooks so late that the linker would take glibc's empty ones.
target_link_options(stint_calls INTERFACE $<$<NOT:$<PLATFORM_ID:Darwin>>:LINKER:-u,__cyg_profile_func_enter>)
target_link_libraries(stint_calls PRIVATE stint_compiled)

# No file of the program refers to it, so the linker is asked for a symbol of its own.
stint_add_library(heap "#include <stint/heap.h>\nchar stinti_heap_library;\n")
target_link_options(stint_heap INTERFACE LINKER:-u,$<$<PLATFORM_ID:Darwin>:_>stinti_heap_library)
target_link_libraries(stint_heap PRIVATE stint_compiled)

# The program links its own OpenMP. No code of clang's asks for the tool that libomp looks for.
stint_add_library(openmp "#include <stint/openmp.h>\n")
target_link_options(stint_openmp INTERFACE $<$<NOT:$<PLATFORM_ID:Darwin>>:LINKER:-u,ompt_start_tool>)
target_link_libraries(stint_openmp PRIVATE stint_compiled)

include(${CMAKE_CURRENT_LIST_DIR}/fortran.cmake)
stint_offer_fortran(${PROJECT_SOURCE_DIR}/include/stint/fortran)
set(stint_mpi_scope GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/mpi_calls.cmake)

stint_add_library(stacks "#include <stint/stacks.h>\n")
# The program calls nothing of it, so the linker must be asked to take it.
target_link_options(stint_stacks INTERFACE LINKER:-u,$<$<PLATFORM_ID:Darwin>:_>stinti_has_stacks)
target_link_libraries(stint_stacks PRIVATE stint_compiled)
