#pragma once

#include "models/workload/curve_templates.h"
#include "models/workload/kaplan_meier.h"
#include "sim/random.h"

namespace headroom::workload {

// Imputes the peak and runtime of censored jobs from the distribution of similar jobs.
class CensoredJobImputer {
 public:
  // Adds the template curves of killed jobs to `catalog`.
  CensoredJobImputer(const std::vector<Job>& jobs, Catalog& catalog);

  // `jobs` must be a copy of the jobs passed to the constructor.
  void impute_usage(std::vector<Job>& jobs, const sim::RandomStreams& random) const;

 private:
  struct Stratum {
    KaplanMeierEstimator peaks, runtimes;
    std::vector<std::pair<sim::Duration, uint32_t>> measured;  // Sorted (runtime, peak) pairs.
  };
  struct CensoredJob {
    uint32_t job, stratum;
    Censoring censoring;
  };

  std::vector<Stratum> strata_;
  std::vector<CensoredJob> censored_jobs_;
  KilledJobCurves killed_curves_;
};

}  // namespace headroom::workload
