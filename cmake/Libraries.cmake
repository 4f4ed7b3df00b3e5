find_package(absl REQUIRED)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR mustache.hpp PATH_SUFFIXES kainjow REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# Headroom only decompresses, but the shared libarchive loads libxml2 and 31 MB of ICU for formats that it never reads,
# and `headroom submit` would send them to every worker.
if(HEADROOM_STATIC_LIBARCHIVE)
  find_library(STATIC_LIBARCHIVE libarchive.a REQUIRED)
  set_target_properties(LibArchive::LibArchive PROPERTIES IMPORTED_LOCATION ${STATIC_LIBARCHIVE}
    INTERFACE_LINK_LIBRARIES "z;bz2;lzma;zstd")
endif()

# Every unit has the same flags, as sharing a precompiled header requires.
add_library(libraries INTERFACE)
target_include_directories(libraries INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_include_directories(libraries SYSTEM INTERFACE ${MUSTACHE_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(libraries INTERFACE HEADROOM_VERSION="${PROJECT_VERSION}")
target_compile_options(libraries INTERFACE --embed-dir=${PROJECT_SOURCE_DIR} --embed-dir=${PROJECT_BINARY_DIR})
target_link_libraries(libraries INTERFACE absl::btree absl::flat_hash_map absl::inlined_vector absl::node_hash_map
  absl::node_hash_set absl::strings Boost::headers CLI11::CLI11 Eigen3::Eigen fmt::fmt LibArchive::LibArchive
  nlohmann_json::nlohmann_json PkgConfig::PCRE2 pugixml::pugixml simdjson::simdjson TBB::tbb yaml-cpp::yaml-cpp)

# The library headers that most sources include. Debian's Abseil needs <cstdint> first.
set(common_headers <cstdint> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/container/inlined_vector.h>
  <absl/container/node_hash_map.h> <absl/container/node_hash_set.h> <fmt/format.h> <fmt/ranges.h> <algorithm> <chrono> <cmath> <deque>
  <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <variant> <vector>)
