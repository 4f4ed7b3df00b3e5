#pragma once

#include "models/workload/workload.h"
#include "sim/random.h"

namespace headroom::workload {

// Template curves for jobs that have only a peak: those of jobs with the same owner and task if there are
// enough, otherwise all of the workload's, and if those are few, also those of ten measured programs. New
// curves are added to `catalog`.
class CurveTemplates {
 public:
  CurveTemplates(const std::vector<Job>& jobs, Catalog& catalog);

  uint32_t assign_curve(const Job& job, const sim::RandomStreams& random) const;

 private:
  void group_similar_jobs(const std::vector<Job>& jobs, const Catalog& catalog);

  std::vector<uint32_t> curves_;
  std::vector<std::vector<uint32_t>> curves_by_group_;
  std::vector<uint32_t> group_by_row_;  // Empty if no job has a curve.
};

// Template curves through a given point, so that a killed job with imputed usage still reaches its original
// limit at the recorded time.
class KilledJobCurves {
 public:
  explicit KilledJobCurves(Catalog& catalog);

  // `time` is a fraction of the runtime, and `height` a fraction of the peak.
  uint32_t find_curve_through(double time, double height) const;

 private:
  uint32_t first_index_;
};

// Assumed usage spikes between samples.
struct SpikeOptions {
  double factor = 1;  // Multiple of the job's peak.
  double job_fraction = 1;
  sim::Duration length = std::chrono::seconds(5);

  bool is_enabled() const { return factor > 1 && job_fraction > 0; }
  auto operator<=>(const SpikeOptions&) const = default;
};

// Adds one spike at a random time to `spikes.job_fraction` of `jobs`, and the new curves to `catalog`.
void add_spikes(std::vector<Job>& jobs, const SpikeOptions& spikes, Catalog& catalog,
                const sim::RandomStreams& random);

}  // namespace headroom::workload
