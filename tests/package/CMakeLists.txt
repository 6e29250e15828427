if(STINT_INSTALL)
  foreach(way installed clang archive fetched amalgamated)
    stint_add_test(package_${way} sh ${CMAKE_CURRENT_SOURCE_DIR}/adopt.sh ${way} ${PROJECT_SOURCE_DIR}
                   ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
  endforeach()
  foreach(tool make cmake meson)
    stint_add_test(package_split_${tool} sh ${CMAKE_CURRENT_SOURCE_DIR}/split.sh ${tool} ${PROJECT_SOURCE_DIR}
                   ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
  endforeach()
else()
  stint_skip_test(package "a build with STINT_INSTALL")
endif()
