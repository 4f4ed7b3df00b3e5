#pragma once

#include "analysis/batch/resource_estimate.h"

// The batch job files that run a bundle's shards and merge them. They contain no user paths or settings,
// which are in the bundle, so they need no quoting.
namespace headroom::analysis::batch {

struct JobPlan {
  int shard_count = 1;
  ResourceEstimate estimate;
  std::string loader;                   // The loader's file name in `lib`.
  std::vector<std::string> directives;  // Site-specific lines for every job.

  // The command for the bundled executable, relative to the job files: the loader, then kArguments.
  std::string get_executable() const { return "lib/" + loader; }
  static constexpr const char* kArguments = "--library-path lib ./headroom";
};

struct JobFiles {
  std::vector<std::pair<std::string, std::string>> texts;  // File name and content.
  std::string command;                                     // Submits the jobs; run it in their directory.
};

JobFiles generate_htcondor_files(const JobPlan& plan);
JobFiles generate_slurm_files(const JobPlan& plan);

}  // namespace headroom::analysis::batch
