include(CMakeFindDependencyMacro)
# Threads are found through C or C++, and stint::fortran has sources in C.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT CMAKE_C_COMPILER_LOADED)
  enable_language(C)
endif()
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/stint-targets.cmake)

get_target_property(stint_include stint::stint INTERFACE_INCLUDE_DIRECTORIES)
include(${CMAKE_CURRENT_LIST_DIR}/fortran.cmake)
stint_offer_fortran(${stint_include}/stint/fortran)
unset(stint_include)
include(${CMAKE_CURRENT_LIST_DIR}/mpi_calls.cmake)
