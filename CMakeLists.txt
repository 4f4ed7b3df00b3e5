cmake_minimum_required(VERSION 4.4)
project(headroom VERSION 1.0.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Headroom needs GCC 16, not ${CMAKE_CXX_COMPILER_VERSION}. Name it in CXX, and use a new build directory.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(HEADROOM_WERROR "Treat warnings as errors" OFF)
option(HEADROOM_ASSERTIONS "Check preconditions and invariants in the program too" OFF)
option(HEADROOM_STATIC_LIBARCHIVE "Link only the parts of libarchive that are used" ON)
option(HEADROOM_BUNDLE "Install the shared libraries too, and package as a tarball" OFF)
option(HEADROOM_FUZZ "Build the fuzzers, with clang" OFF)
option(BUILD_TESTING "Build the tests" ON)
set(HEADROOM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off $<$<BOOL:${HEADROOM_WERROR}>:-Werror>)
# Debian's Abseil includes <ciso646>, which holds a #warning.
add_compile_options(-Wno-cpp)
# GCC raises this falsely inside std::optional when it optimises.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# #embed is standard from C++26.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions>)
add_compile_definitions($<$<BOOL:${HEADROOM_ASSERTIONS}>:HEADROOM_ASSERTIONS>)

if(HEADROOM_SANITIZE)
  add_compile_options(-fsanitize=${HEADROOM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${HEADROOM_SANITIZE})
endif()
if(HEADROOM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/Libraries.cmake)
include(cmake/Units.cmake)
add_precompiled_header(-O1 ${common_headers})
add_precompiled_header(-O2 ${common_headers})

# The simulator is many small functions in many files, so it is one unit in which they can all be inlined.
set(simulator_patterns sim/event_queue.cpp models/kernel/*.cpp models/condor/*.cpp
  models/classad/bounds.cpp models/classad/evaluator.cpp models/classad/false_proof_cache.cpp
  models/classad/interval.cpp models/classad/operators.cpp
  models/workload/curve.cpp models/workload/range_max_array.cpp)
add_library(engine STATIC)
add_unit(engine condor_config -O1 models/condor/config/*.cpp)
add_unit(engine simulator -O3 ${simulator_patterns})
# The default budgets stop inlining before it reaches the event loop, and vectorized copies of fields that were just
# stored stall the processor.
target_compile_options(simulator PRIVATE "$<$<CXX_COMPILER_ID:GNU>:--param=early-inlining-insns=14;\
--param=inline-unit-growth=200;--param=max-inline-insns-auto=80;--param=max-inline-insns-single=300;\
-fno-tree-vectorize;-fno-unswitch-loops;-fno-split-loops;-Wno-array-bounds>")
add_directory_units(engine -O2 sim models)

# Readers and numerics are optimised fully. The rest runs once for each command, and -O1 compiles twice as fast.
add_library(application STATIC)
add_unit(application job_reader -O3 io/file/line_reader.cpp io/text/csv_reader.cpp io/workload/job_*.cpp
  io/workload/workload_builder.cpp)
add_unit(application ad_readers -O3 io/trace/readers/*_ads.cpp io/trace/readers/raw_ad.cpp)
add_unit(application command_line -O1 cli/program.cpp)
add_directory_units(application -O2 io/file io/text io/trace io/workload analysis/metrics analysis/sizing)
add_directory_units(application -O1 io analysis cli)
target_link_libraries(application PUBLIC engine)
# Shards and interrupted sweeps identify the program that made them by its build ID.
target_link_options(application INTERFACE LINKER:--build-id)

include(cmake/Report.cmake)
include(cmake/Studies.cmake)
add_executable(headroom cli/main.cpp)
target_link_libraries(headroom PRIVATE application)

if(NOT HEADROOM_SANITIZE AND NOT HEADROOM_FUZZ)
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HEADROOM_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
