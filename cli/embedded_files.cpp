#include "cli/embedded_files.h"

namespace headroom::cli {

std::span<const EmbeddedFile> get_embedded_files() {
  static const EmbeddedFile files[] = {
#include "study_files.inc"
  };
  return files;
}

}  // namespace headroom::cli
