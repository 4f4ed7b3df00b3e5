#pragma once

#include "analysis/batch/shard.h"
#include "analysis/driver/progress_listener.h"
#include "analysis/report/document/document.h"

namespace headroom::analysis {

struct SweepDriverOptions {
  std::optional<batch::Shard> shard;
  std::string output;  // Empty for the default directory.
  int thread_count = 0;
};

// Simulates a sweep or one shard of it, resuming an interrupted one. Returns the terminal document.
report::Document execute_sweep(const batch::RunSpec& run_spec, const SweepDriverOptions& options,
                               ProgressListener& listener);

}  // namespace headroom::analysis
