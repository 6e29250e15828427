# fuzz.sh builds the target for libFuzzer. Other builds replay what it has found.
if(STINT_LIBFUZZER)
  add_executable(read_fuzzer read_fuzzer.c mutator.c)
  target_link_options(read_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_executable(read_fuzzer read_fuzzer.c replay.c)
endif()
target_link_libraries(read_fuzzer PRIVATE stint_test_support stint_tool)

file(GLOB cases CONFIGURE_DEPENDS cases/* ../report/*.json)
stint_add_test(fuzz_cases read_fuzzer ${cases})
