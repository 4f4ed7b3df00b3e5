#pragma once

#include <string>
#include <vector>

#include "analysis/experiment/experiment.h"
#include "analysis/sizing/results.h"
#include "io/file/output_file.h"

namespace headroom::analysis {

struct SizeOptions {
  std::string learn_from;  // A ClassAd expression; empty for every job.
  std::vector<std::string>
      predictor_names;           // The attributes to use; empty for all that are known at submission.
  int quantum_mib = 0;           // 0 uses the pool's request quantum.
  bool uses_tovar_cost = false;  // Tovar et al.'s cost: two attempts, and a failed one runs to its end.
  int thread_count = 0;
};

// Learns rules for the scenario's first variant, simulates them, and writes each job's ladder to `requests`.
Sizing size_jobs(Experiment& experiment, const SizeOptions& options, io::OutputFile& requests);

}  // namespace headroom::analysis
