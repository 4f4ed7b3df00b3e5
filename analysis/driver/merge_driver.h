#pragma once

#include "analysis/driver/progress_listener.h"
#include "analysis/report/document/document.h"

namespace headroom::analysis {

struct MergeOptions {
  std::vector<std::string> directories;
  std::string output;  // Empty for the default directory.
  int thread_count = 0;
  bool no_report = false, anonymize = false;
};

// Joins shards into the results that one `run` would write. Returns the terminal document.
report::Document merge_shards(const MergeOptions& options, ProgressListener& listener);

// Copies merged results to `output` atomically, since HTCondor transfers a job's files one at a time.
report::Document collect_results(const MergeOptions& options, ProgressListener& listener);

}  // namespace headroom::analysis
