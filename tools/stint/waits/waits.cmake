# Looking at another process's threads needs Linux.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  file(GLOB linux_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)
  set_source_files_properties(${linux_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()
