add_executable(page_labels labels.c)
target_link_libraries(page_labels PRIVATE stint_checked)

# A sanitizer would keep its heap from being counted.
add_executable(page_heat heat.c)
target_compile_options(page_heat PRIVATE -fno-sanitize=all)
target_link_libraries(page_heat PRIVATE stint::stint -fno-sanitize=all)

add_executable(page_workers workers.c)
target_link_libraries(page_workers PRIVATE stint_checked)

find_program(STINT_NODE NAMES node nodejs)
find_program(STINT_CHROMIUM NAMES chromium chromium-browser google-chrome)
find_program(STINT_FIREFOX NAMES firefox-esr firefox)
find_program(STINT_TSC tsc HINTS ${PROJECT_BINARY_DIR}/node_modules/.bin)
if(STINT_NODE)
  execute_process(COMMAND ${STINT_NODE} -p "process.versions.node" OUTPUT_VARIABLE node_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

function(add_page_test name browser package)
  if(browser AND node_version VERSION_GREATER_EQUAL 18.19)
    stint_add_test(${name} ${STINT_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/all.js ${browser} $<TARGET_FILE:stint_command>
                   $<TARGET_FILE:page_heat> $<TARGET_FILE:page_labels> $<TARGET_FILE:page_workers>)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK browser)
  else()
    stint_skip_test(${name} "${package} and nodejs 18.19 or later")
  endif()
endfunction()
add_page_test(page ${STINT_CHROMIUM} chromium)
add_page_test(page_firefox ${STINT_FIREFOX} firefox-esr)

if(STINT_TSC)
  stint_add_test(page_types ${STINT_TSC} --project ${PROJECT_SOURCE_DIR}/tools/stint/page/web/jsconfig.json)
else()
  stint_skip_test(page_types "npm's typescript")
endif()
