#pragma once

#include <filesystem>
#include <vector>

#include "models/workload/workload.h"

namespace headroom::io {

struct WorkloadFiles {
  std::vector<std::filesystem::path> jobs;
  std::vector<std::filesystem::path> curves;
  std::filesystem::path submit_file;  // Its commands apply to every job.
  std::string columns{};              // These three have the syntax of the `import` options.
  std::vector<std::string> mapping{}, kept_attributes{};
  std::vector<std::string> class_commands{};  // The submit commands of each generated class.

  auto operator<=>(const WorkloadFiles&) const = default;
};

struct LoadedWorkload {
  workload::Workload workload;
  bool depends_on_dialect = false;
  bool from_site_files = false;  // Some jobs come from a format other than jobs.csv.
  std::vector<uint32_t> class_submissions;
  std::vector<std::string> warnings;
};

}  // namespace headroom::io
