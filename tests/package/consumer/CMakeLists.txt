# A project that knows stint only as an installed package, or as a repository to fetch.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C)
enable_testing()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(stint GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(stint)
else()
  find_package(stint 1.0 REQUIRED)
endif()

foreach(target stint compiled calls)
  add_executable(with_${target} app.c helper.c)
  target_link_libraries(with_${target} PRIVATE stint::${target})
endforeach()
target_link_libraries(with_calls PRIVATE stint::compiled)
