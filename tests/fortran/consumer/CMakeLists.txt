cmake_minimum_required(VERSION 3.20)

if(CHECKOUT)
  project(consumer C)
  add_subdirectory(${CHECKOUT} stint)
  enable_language(Fortran)
else()
  project(consumer Fortran)
  find_package(stint REQUIRED)
endif()

add_executable(heat heat.f90)
target_link_libraries(heat PRIVATE stint::fortran)

if(CHECKOUT AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set_target_properties(heat PROPERTIES LINK_OPTIONS -static)
endif()
