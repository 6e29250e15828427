if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  stint_skip_test(names Linux)
  return()
endif()

foreach(part Lines Spelling Namesakes Stripped Own Maps Runtimes Screen)
  string(TOLOWER ${part} name)
  stint_add_python_test(names_${name} test_names.py - ${part})
endforeach()
