add_library(library_scripted OBJECT scripted.c)
target_compile_definitions(library_scripted PUBLIC _GNU_SOURCE)
target_link_libraries(library_scripted PUBLIC stint::compiled stint_test_support m)

foreach(subject components regions options report model)
  add_executable(library_${subject} ${subject}.c)
  target_link_libraries(library_${subject} PRIVATE library_scripted)
  stint_add_test(library_${subject} library_${subject})
endforeach()

add_executable(library_multiplexing multiplexing.c)
target_link_libraries(library_multiplexing PRIVATE stint_test_support)
stint_add_test(library_multiplexing library_multiplexing)
