if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

foreach(subject pairs sampler)
  add_executable(bench_memory_${subject} ${subject}.c)
  target_compile_definitions(bench_memory_${subject} PRIVATE _GNU_SOURCE)
  target_link_libraries(bench_memory_${subject} PRIVATE stint::stint ${CMAKE_DL_LIBS})
endforeach()
