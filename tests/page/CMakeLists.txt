add_executable(page_labels labels.c)
target_link_libraries(page_labels PRIVATE stint::compiled)

# A sanitizer would keep its heap from being counted.
add_executable(page_heat heat.c)
target_compile_options(page_heat PRIVATE -fno-sanitize=all)
target_link_libraries(page_heat PRIVATE stint::stint -fno-sanitize=all)

find_program(STINT_NODE NAMES node nodejs)
find_program(STINT_CHROMIUM NAMES chromium chromium-browser google-chrome)
if(STINT_NODE)
  execute_process(COMMAND ${STINT_NODE} -p "process.versions.node" OUTPUT_VARIABLE node_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

if(STINT_CHROMIUM AND node_version VERSION_GREATER_EQUAL 18.19)
  stint_add_test(page ${STINT_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/all.js ${STINT_CHROMIUM}
                 $<TARGET_FILE:stint_command> $<TARGET_FILE:page_heat> $<TARGET_FILE:page_labels>)
else()
  stint_skip_test(page "chromium and nodejs 18.19 or later")
endif()
