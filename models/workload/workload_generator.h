#pragma once

#include "models/workload/censored_jobs.h"
#include "models/workload/job_class.h"
#include "models/workload/stress.h"

namespace headroom::workload {

// The transformations that a scenario applies to its recorded jobs.
struct WorkloadOptions {
  std::vector<JobClass> classes{};
  double load = 1;
  bool resamples = true;
  SpikeOptions spikes{};
  std::optional<sim::Duration> warm_up = sim::Duration{};  // If unset, estimate_warm_up().
  bool uses_unfavourable_curves = false;  // For jobs that have only a peak; overrides curve templates.
  DriftOptions drift{};

  bool adds_curves() const {
    return !classes.empty() || spikes.is_enabled() || uses_unfavourable_curves || drift.is_enabled();
  }
  auto operator<=>(const WorkloadOptions&) const = default;
};

// Generates the jobs of each replication, independently of the pool and the policy.
class WorkloadGenerator {
 public:
  // `class_submissions` maps each of WorkloadOptions::classes to an index into Catalog::submissions.
  WorkloadGenerator(std::shared_ptr<const Workload> recorded, bool uses_curve_templates,
                    std::vector<uint32_t> class_submissions = {});

  // Returns the recorded workload without copying it if no transformation applies.
  std::shared_ptr<const Workload> generate_workload(const WorkloadOptions& options,
                                                    const sim::RandomStreams& random) const;

 private:
  std::shared_ptr<const Workload> recorded_;
  std::vector<uint32_t> class_submissions_;
  std::shared_ptr<const Catalog> catalog_;
  std::optional<CurveTemplates> curve_templates_;
  std::optional<CensoredJobImputer> imputer_;
};

}  // namespace headroom::workload
