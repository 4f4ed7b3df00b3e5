#pragma once

#include <vector>

#include "analysis/sizing/features.h"
#include "io/workload/requests_file.h"

namespace headroom::analysis {

// Each job's true resource usage, and the memory that a ladder of requests would waste on it.
class WasteModel {
 public:
  // An attempt of a job with no curve fails at its end, as does every attempt if `fails_at_end`.
  WasteModel(const workload::Workload& workload, sim::Kib overhead, bool fails_at_end);

  double get_peak_mib(uint32_t job) const {
    return sim::to_real_mib(sim::Kib{workload_.jobs[job].peak_kib} + overhead_);
  }
  double get_runtime_hours(uint32_t job) const { return sim::to_hours(workload_.jobs[job].runtime); }
  double get_used_mib_hours(uint32_t job) const;

  // The duration of an attempt with a hard limit of `request_mib`.
  double get_attempt_hours(uint32_t job, double request_mib) const;

  struct Waste {
    double mib_hours = 0;
    int retry_count = 0;
  };
  // Past the end of `ladder`, each retry doubles the request.
  Waste compute_waste(uint32_t job, const io::RetrySchedule& ladder) const;

 private:
  // Each new maximum of a curve, as fractions of its peak and of its length.
  struct RunningMaximum {
    std::vector<double> values, times;
  };

  const workload::Workload& workload_;
  sim::Kib overhead_;
  std::vector<RunningMaximum> maxima_;  // By curve; empty where attempts fail at the end.
};

}  // namespace headroom::analysis
