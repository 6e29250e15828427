# Each example is also a test: it must succeed, and print a line that matches each pattern.
function(stint_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 example "" "" "LINK;RUN_WITH;PRINTS")
  add_executable(example_${name} ${name}.c)
  target_link_libraries(example_${name} PRIVATE stint::compiled ${example_LINK})
  stint_add_test(example_${name} sh ${PROJECT_SOURCE_DIR}/tests/docs/example.sh ${example_PRINTS} --
                 ${example_RUN_WITH} $<TARGET_FILE:example_${name}>)
endfunction()

stint_add_example(first PRINTS "^main +1 " "^  smooth +10 .* \\+3[2-4]\\.. MiB" "^TOTAL")
stint_add_example(sampling PRINTS "^not sampled .* [0-9]\\... MiB$" "^sampled .* 12[0-9] MiB +3$")
stint_add_example(component PRINTS "^  drain_queue +4 .* 100 .* -100 +40$")
