#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Identifies the running executable, and lists the files that it needs on another machine.
namespace headroom::analysis::batch {

// Derived from the build ID, so it distinguishes two builds of one version.
const std::string& get_executable_digest();

struct ExecutableFiles {
  std::filesystem::path program, loader;
  std::vector<std::filesystem::path> libraries;  // The paths that the loader resolved; includes the loader.
};

// The executable and all of its run-time dependencies except the kernel.
ExecutableFiles find_executable_files();

}  // namespace headroom::analysis::batch
