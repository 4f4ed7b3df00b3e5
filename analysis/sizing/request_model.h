#pragma once

#include <vector>

#include "analysis/sizing/waste_model.h"

namespace headroom::analysis {

struct SizingParameters {
  int quantum_mib = 1;                     // Requests are multiples of this.
  int max_request_mib = 1 << 30;           // The largest slot. Every ladder ends here.
  int max_fitted_steps = 6;                // After these, a ladder doubles.
  int max_step_count = io::kMaxStepCount;  // Lower where the schedd limits a job's releases.
  bool smooths_peaks = true;               // Adds probability near and above the observed peaks.
};

// A ladder as multiples of a base, which is 1 MiB or a linear function of one feature.
struct RequestModel {
  const Feature* scales_with = nullptr;
  double intercept = 1, slope = 0, min_base = 1;
  double median_value = 0;  // Of the feature; stands in for a missing value while fitting.
  std::vector<double> multiples{};

  double get_base(uint32_t job) const;

  // Added once more to each step of a linear model, since rounding could make two steps equal.
  int get_step_offset(const SizingParameters& parameters) const {
    return scales_with ? parameters.quantum_mib : 0;
  }

  io::RetrySchedule get_ladder(uint32_t job, const SizingParameters& parameters) const;
};

// The model that minimizes the expected allocated memory-hours of jobs like `jobs`.
RequestModel fit_requests(const WasteModel& waste_model, const JobList& jobs, const Feature* scales_with,
                          const SizingParameters& parameters);

// At most `max_count` evenly spaced jobs.
JobList subsample_jobs(const JobList& jobs, size_t max_count);

}  // namespace headroom::analysis
