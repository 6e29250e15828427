# To build it with another compiler, pass these sources with -D_GNU_SOURCE and the three include folders:
# include, tools/stint and tests/support.
set(tool ${PROJECT_SOURCE_DIR}/tools/stint)
set(own check.c command.c profile.c suite.c)
set(reader read/fields.c read/json.c read/link.c read/numbers.c read/parse.c read/regions.c read/values.c
           common/pages.c)
list(TRANSFORM own PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(TRANSFORM reader PREPEND ${tool}/)
set(STINT_TEST_SUPPORT_SOURCES ${own} ${reader} PARENT_SCOPE)

# It is left out of the compile commands, or clang-tidy would go through these files twice.
add_library(stint_test_reader OBJECT ${reader})
set_target_properties(stint_test_reader PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(stint_test_reader PRIVATE ${tool})
target_compile_definitions(stint_test_reader PRIVATE _GNU_SOURCE)
target_link_libraries(stint_test_reader PRIVATE stint::stint)

add_library(stint_test_support STATIC ${own} $<TARGET_OBJECTS:stint_test_reader>)
target_include_directories(stint_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${tool})
target_compile_definitions(stint_test_support PRIVATE _GNU_SOURCE INTERFACE LOCALLY="${PROJECT_SOURCE_DIR}/tests/mpi/locally.sh")
target_link_libraries(stint_test_support PUBLIC stint::stint)

add_executable(support_self_test self_test.c)
target_link_libraries(support_self_test PRIVATE stint_test_support)
stint_add_test(support support_self_test)
