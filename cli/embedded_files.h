#pragma once

#include <span>
#include <string_view>

namespace headroom::cli {

struct EmbeddedFile {
  std::string_view study, name;
  std::span<const unsigned char> bytes;
};

// The files of `scenarios/`, sorted by study.
std::span<const EmbeddedFile> get_embedded_files();

}  // namespace headroom::cli
