# What `cmake --install` and CPack give. All of it can be moved to another prefix.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(amalgamated ${PROJECT_BINARY_DIR}/amalgamated/stint.h)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
add_custom_command(
  OUTPUT ${amalgamated}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${amalgamated} -P
          ${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake
  DEPENDS ${headers} ${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake
  VERBATIM)
add_custom_target(stint_amalgamated ALL DEPENDS ${amalgamated})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/stint)
set(pkgconfig ${CMAKE_INSTALL_DATADIR}/pkgconfig)
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH lib_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR})
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE dl_flags)
foreach(module stint stint-compiled)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${pkgconfig})
endforeach()
write_basic_package_version_file(stint-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS stint stint_compiled stint_calls stint_stacks stint_heap stint_openmp EXPORT stint-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS stint_command)
install(EXPORT stint-targets NAMESPACE stint:: DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_LIST_DIR}/mpi_calls.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_LIST_DIR}/stint-config.cmake ${PROJECT_BINARY_DIR}/stint-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/fortran.cmake
        DESTINATION ${package})
install(DIRECTORY include/stint TYPE INCLUDE)
install(FILES ${amalgamated} DESTINATION ${CMAKE_INSTALL_DATADIR}/stint)
install(FILES tools/stint/stint.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(is_top_level)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
