# One libFuzzer program for each NAME_fuzz.cpp. The libraries must be compiled with -fsanitize=fuzzer-no-link.
add_library(fuzz_support STATIC scratch.cpp)
target_link_libraries(fuzz_support PUBLIC application)
target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer)

add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  add_dependencies(fuzzers ${name})
endforeach()
