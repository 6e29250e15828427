# stint::mpi_calls. MPIs differ in their binary interface, so this is no library: it adds one file to the target
# that links it, which is compiled with that target's MPI. stint's package includes this file too.
get_property(stint_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
set(stint_mpi_source ${CMAKE_BINARY_DIR}/stint_mpi_calls.cpp)
if(stint_languages MATCHES "(^|;)C(;|$)")
  set(stint_mpi_source ${CMAKE_BINARY_DIR}/stint_mpi_calls.c)
endif()

if(NOT TARGET stint::mpi_calls)
  file(CONFIGURE OUTPUT ${stint_mpi_source} CONTENT "#include <stint/mpi_calls.h>\n")
  add_library(stint::mpi_calls INTERFACE IMPORTED ${stint_mpi_scope})
  target_sources(stint::mpi_calls INTERFACE ${stint_mpi_source})
  target_link_libraries(stint::mpi_calls INTERFACE stint::stint $<TARGET_NAME_IF_EXISTS:MPI::MPI_C>)
endif()
