#pragma once

#include "analysis/batch/run_spec.h"
#include "analysis/driver/progress_listener.h"
#include "analysis/report/document/document.h"

namespace headroom::analysis {

enum class BatchSystem : uint8_t { kHtcondor, kSlurm };

// In the order of BatchSystem.
constexpr std::string_view kBatchSystemNames[] = {"htcondor", "slurm"};

struct SubmissionOptions {
  BatchSystem system = BatchSystem::kHtcondor;
  int shard_count = 0;
  std::vector<std::string> directives;
  std::string output;  // Empty for the default directory.
  int thread_count = 0;
};

struct PreparedSubmission {
  report::Document document;
  std::string shell_command;  // Submits the jobs.
  std::filesystem::path results_path;
};

// Writes the input bundle, a copy of the program and the batch system's job files. Submits nothing.
PreparedSubmission prepare_submission(const batch::RunSpec& run_spec, const SubmissionOptions& options,
                                      ProgressListener& listener);

}  // namespace headroom::analysis
