#pragma once

#include "analysis/batch/run_spec.h"
#include "analysis/experiment/sweep.h"

namespace headroom::analysis::batch {

// The memory and disk requirements of a single-threaded batch job that runs part of a sweep.
struct ResourceEstimate {
  int64_t measured_mib = 0, request_mib = 0;
  double input_bytes = 0, result_bytes = 0;

  // For a job that processes `fraction` of the results.
  int64_t get_disk_mib(double fraction) const;
};

// Simulates the run with the most jobs and the one with the most cores, and reads this process's peak memory.
ResourceEstimate estimate_resources(const RunSpec& run_spec, Experiment& experiment,
                                    std::span<const Run> runs);

}  // namespace headroom::analysis::batch
