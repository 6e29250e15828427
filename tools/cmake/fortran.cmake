# stint::fortran, for the build tree and the installed package alike. A .mod file suits only the compiler that
# wrote it, and C code only the MPI that it was compiled with, so each project compiles the sources itself.
function(stint_add_fortran sources)
  if(TARGET stint_fortran OR NOT TARGET stint::compiled OR NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/stint_modules)
  add_library(stint_fortran STATIC EXCLUDE_FROM_ALL ${sources}/stint.f90 ${sources}/stint_calls.c ${sources}/gptl.f90
                                                    ${sources}/gptl_calls.c)
  add_library(stint::fortran ALIAS stint_fortran)
  set_target_properties(stint_fortran PROPERTIES POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY ${modules})
  target_include_directories(stint_fortran PUBLIC ${sources} ${modules})
  # The modules' own procedures must not become regions of a program that is compiled for <stint/calls.h>.
  target_compile_options(stint_fortran PRIVATE -O2 $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-fno-instrument-functions>)
  target_link_libraries(stint_fortran PUBLIC stint::compiled)

  # Only a program that makes GPTL's MPI calls gets this file from the archive.
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    target_sources(stint_fortran PRIVATE ${sources}/gptl_mpi.c)
    target_include_directories(stint_fortran SYSTEM PRIVATE "$<$<COMPILE_LANGUAGE:C>:${MPI_C_INCLUDE_DIRS}>")
    set_property(TARGET stint_fortran PROPERTY STINT_MPI_LIBRARIES ${MPI_C_LIBRARIES})
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL stint_link_fortran_to_mpi)
  endif()
endfunction()

# MPI's C library must follow the archive, whichever the program names first. Only projects that have looked for
# MPI's Fortran library get it.
function(stint_link_fortran_to_mpi)
  get_property(libraries TARGET stint_fortran PROPERTY STINT_MPI_LIBRARIES)
  if(libraries AND MPI_Fortran_LIB_NAMES AND NOT APPLE)
    list(JOIN libraries , libraries)
    set_property(TARGET stint_fortran APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                                                      -Wl,--push-state,--as-needed,${libraries},--pop-state)
  endif()
endfunction()

# The project may enable Fortran only after it has found stint.
function(stint_offer_fortran sources)
  if(CMAKE_Fortran_COMPILER_LOADED)
    stint_add_fortran(${sources})
  else()
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL stint_add_fortran [[${sources}]])")
  endif()
endfunction()
