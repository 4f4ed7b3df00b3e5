#include "models/workload/workload_generator.h"

#include "models/workload/resample.h"

namespace headroom::workload {

WorkloadGenerator::WorkloadGenerator(std::shared_ptr<const Workload> recorded, bool uses_curve_templates,
                                     std::vector<uint32_t> class_submissions)
    : recorded_(std::move(recorded)),
      class_submissions_(std::move(class_submissions)),
      catalog_(recorded_->catalog) {
  const bool needs_templates =
      uses_curve_templates && std::ranges::contains(recorded_->jobs, kFlatCurve, &Job::curve);
  if (!needs_templates && catalog_->censoring.empty()) return;
  const std::shared_ptr<Catalog> extended = Catalog::make_extension(catalog_);
  if (needs_templates) curve_templates_.emplace(recorded_->jobs, *extended);
  if (!catalog_->censoring.empty()) imputer_.emplace(recorded_->jobs, *extended);
  catalog_ = extended;
}

std::shared_ptr<const Workload> WorkloadGenerator::generate_workload(const WorkloadOptions& options,
                                                                     const sim::RandomStreams& random) const {
  const bool resamples = options.resamples && random.replication > 1, extends = options.adds_curves();
  if (!resamples && !extends && !curve_templates_ && !imputer_ && options.load == 1 &&
      options.warm_up == sim::Duration{})
    return recorded_;

  const auto generated = std::make_shared<Workload>(Workload{catalog_, recorded_->jobs});
  std::vector<Job>& jobs = generated->jobs;
  if (curve_templates_ && !options.uses_unfavourable_curves)
    for (Job& job : jobs)
      if (job.curve == kFlatCurve) job.curve = curve_templates_->assign_curve(job, random);
  if (imputer_) imputer_->impute_usage(jobs, random);
  if (resamples) jobs = resample_jobs(jobs, random);

  const std::shared_ptr<Catalog> extended = extends ? Catalog::make_extension(catalog_) : nullptr;
  if (extends) generated->catalog = extended;
  if (options.uses_unfavourable_curves) assign_unfavourable_curves(jobs, *extended);
  for (size_t i = 0; i < options.classes.size(); ++i) {
    const auto previous_count = std::ssize(jobs);
    generate_jobs(options.classes[i], class_submissions_[i], random, *extended, jobs);
    std::ranges::inplace_merge(jobs, jobs.begin() + previous_count, {}, &Job::submit);
  }
  // Estimated before scaling, so that every load is measured over the same period.
  const sim::Duration warm_up = options.warm_up ? *options.warm_up : estimate_warm_up(*generated);
  if (options.load != 1) jobs = scale_load(jobs, options.load, random);
  if (options.spikes.is_enabled()) add_spikes(jobs, options.spikes, *extended, random);
  if (options.drift.is_enabled()) apply_drift(jobs, options.drift, *extended, random);
  generated->warm_up_job_count = static_cast<uint32_t>(count_warm_up_jobs(jobs, warm_up));
  return generated;
}

}  // namespace headroom::workload
