# Parsing headers and instantiating their templates costs more than compiling the project's own code. So the common
# library headers are precompiled, and the sources of a directory are compiled as one translation unit.

function(set_optimization_level target level)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${level}>)
endfunction()

# Precompiles the headers for the units at the optimisation `level`. GCC rejects the result at other levels.
function(add_precompiled_header level)
  set(name headers${level})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE libraries)
  target_precompile_headers(${name} PRIVATE ${ARGN})
  set_optimization_level(${name} ${level})
endfunction()

# Compiles the sources that no earlier unit has as the unit `name`, at the optimisation `level`, into `target`.
function(add_unit target name level)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  get_property(assigned GLOBAL PROPERTY assigned_sources)
  list(REMOVE_ITEM sources "" ${assigned})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT sources)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY assigned_sources ${sources})
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name} PRIVATE libraries)
  # With GCC, a precompiled header would reset the inlining parameters of an -O3 unit to its own.
  if(NOT level STREQUAL -O3)
    target_precompile_headers(${name} REUSE_FROM headers${level})
  elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
    target_precompile_headers(${name} REUSE_FROM headers-O2)
  endif()
  set_optimization_level(${name} ${level})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}>)
  target_link_libraries(${target} PUBLIC libraries)
endfunction()

# Adds one unit for each of the given directories and for each directory below them.
function(add_directory_units target level)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE directories CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  list(TRANSFORM directories REPLACE "/[^/]+$" "")
  list(REMOVE_DUPLICATES directories)
  # Subdirectories first, because a unit's patterns are recursive.
  list(SORT directories ORDER DESCENDING)
  foreach(directory ${directories})
    string(REPLACE / _ name ${directory})
    add_unit(${target} ${name} ${level} ${PROJECT_SOURCE_DIR}/${directory}/*.cpp)
  endforeach()
endfunction()
