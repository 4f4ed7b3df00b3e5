#pragma once

#include "io/trace/readers/format.h"

namespace headroom::io::trace {

struct ReadOptions {
  FormatOptions format_options{};
  std::vector<std::string> kept_attributes{};  // In addition to those that the configuration references.
  bool trust_image_size = false;
  std::filesystem::path ignored_directory{};  // The import's output directory.
};

// Reads `paths` (files, directories or `-`), detecting each format. Throws InputError if no job ever ran.
Trace read_trace(const std::vector<std::filesystem::path>& paths, const ReadOptions& options,
                 std::shared_ptr<InputTracker> inputs);

}  // namespace headroom::io::trace
