set(compiling sh ${CMAKE_CURRENT_SOURCE_DIR}/compiling.sh ${PROJECT_SOURCE_DIR})
stint_add_test(headers_gcc ${compiling} gcc gcc -std=c11)
stint_add_test(headers_g++ ${compiling} g++ g++ -x c++ -std=c++11)
stint_add_test(headers_clang ${compiling} clang clang -std=c11)
stint_add_test(headers_clang++ ${compiling} clang++ clang -x c++ -std=c++11)
stint_add_test(headers_structure sh ${CMAKE_CURRENT_SOURCE_DIR}/structure.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER})

foreach(compiler gcc clang)
  stint_add_test(headers_warnings_${compiler} sh ${CMAKE_CURRENT_SOURCE_DIR}/warnings.sh ${PROJECT_SOURCE_DIR} ${compiler})
endforeach()
stint_add_test(headers_other_compiler sh ${CMAKE_CURRENT_SOURCE_DIR}/other_compiler.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER})
stint_add_test(headers_jumps sh ${CMAKE_CURRENT_SOURCE_DIR}/jumps.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER})
stint_add_test(headers_assertions sh ${CMAKE_CURRENT_SOURCE_DIR}/assertions.sh ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER}
               $<TARGET_FILE:stint_compiled>)
