find_package(Catch2 REQUIRED)

# The tests take longer to compile than to run, so they are not optimised.
add_compile_definitions(HEADROOM_ASSERTIONS HEADROOM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HEADROOM_PROGRAM="$<TARGET_FILE:headroom>")
link_libraries(Catch2::Catch2)
add_precompiled_header(-O0 ${common_headers} <nlohmann/json.hpp> support/catch.h)

add_library(test_support STATIC support/main.cpp)
set_optimization_level(test_support -O0)
add_directory_units(test_support -O0 support)
target_link_libraries(test_support PUBLIC application)

# Links the same libraries as the program.
add_executable(headroom_tests)
add_directory_units(headroom_tests -O0 analysis cli io models sim)
target_link_libraries(headroom_tests PUBLIC test_support)

include(Catch)
catch_discover_tests(headroom_tests PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")

# The engine's tests once more with assertions, which the program's engine omits. These objects precede the library on
# the link line, so they replace its members.
if(NOT HEADROOM_ASSERTIONS)
  get_target_property(test_objects headroom_tests SOURCES)
  list(FILTER test_objects INCLUDE REGEX "tests_(models|sim)")
  add_executable(checked_tests ${test_objects})
  foreach(unit simulator models_workload)
    get_target_property(sources ${unit} SOURCES)
    add_library(checked_${unit} OBJECT ${sources})
    set_target_properties(checked_${unit} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(checked_${unit} PRIVATE libraries)
    set_optimization_level(checked_${unit} -O1)
    target_link_libraries(checked_tests PRIVATE checked_${unit})
  endforeach()
  target_link_libraries(checked_tests PRIVATE test_support)
  catch_discover_tests(checked_tests TEST_PREFIX "with assertions: " PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endif()

add_executable(bare_loop EXCLUDE_FROM_ALL bench/bare_loop.cpp)
target_compile_options(bare_loop PRIVATE -O2)
