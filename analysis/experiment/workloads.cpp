#include "analysis/experiment/workloads.h"

#include <fmt/format.h>

#include "io/scenario/workload_loader.h"

namespace headroom::analysis {
namespace {

// Workloads that are requested twice are cached up to about 100 MB, measured in jobs. Of those requested
// once, as in a load sweep, only the newest are cached.
constexpr size_t kMaxRecurringSize = 2'000'000, kJobsPerCurve = 30, kMaxNewestCount = 2,
                 kMaxSeenCount = 10'000;

// The cache outlives every run, so the pointer needs no ownership.
std::shared_ptr<const workload::Workload> make_non_owning(const workload::Workload& jobs) {
  return {std::shared_ptr<void>(), &jobs};
}

}  // namespace

WorkloadCache::Source& WorkloadCache::load_source(const io::Scenario& scenario) {
  const io::WorkloadFiles& files = scenario.workload.files;
  const classad::Dialect dialect = scenario.release->get_dialect();
  for (auto& [key, source] : sources_)
    if (key.first == files && (key.second == dialect || !source.loaded.depends_on_dialect)) return source;
  return sources_
      .emplace(std::pair(files, dialect), Source{io::read_workload(files, dialect, scenario.inputs), {}})
      .first->second;
}

const workload::WorkloadGenerator& WorkloadCache::get_generator(Source& source, bool uses_curve_templates) {
  return source.generators
      .try_emplace(uses_curve_templates, make_non_owning(source.loaded.workload), uses_curve_templates,
                   source.loaded.class_submissions)
      .first->second;
}

std::shared_ptr<const workload::Workload> WorkloadCache::get_source_workload(const io::Scenario& scenario) {
  std::unique_lock lock(mutex_);
  Source& source = load_source(scenario);
  const std::vector<workload::JobClass>& classes = scenario.workload.options.classes;
  if (classes.empty()) return make_non_owning(source.loaded.workload);
  return find_or_generate({&get_generator(source, false), {.classes = classes}, scenario.seed, 1}, lock);
}

const std::vector<std::string>& WorkloadCache::get_warnings(const io::Scenario& scenario) {
  const std::lock_guard lock(mutex_);
  return load_source(scenario).loaded.warnings;
}

std::shared_ptr<const workload::Workload> WorkloadCache::get_run_workload(const io::Scenario& scenario,
                                                                          int replication) {
  const io::WorkloadSettings& settings = scenario.workload;
  if (const double jobs =
          settings.options.load * static_cast<double>(get_source_workload(scenario)->jobs.size());
      jobs > io::limits::kMaxJobCount)
    throw sim::InputError(
        settings.load_origin,
        fmt::format(
            "workload.load is {}, which generates {:.0f} jobs and exceeds the maximum of {}; reduce it",
            settings.options.load, jobs, io::limits::kMaxJobCount));
  std::unique_lock lock(mutex_);
  Source& source = load_source(scenario);
  const bool is_from_site = source.loaded.from_site_files;
  workload::WorkloadOptions options = settings.options;
  if (settings.has_auto_warm_up.value_or(is_from_site || !options.classes.empty())) options.warm_up.reset();
  const workload::WorkloadGenerator& generator =
      get_generator(source, settings.uses_template_curves.value_or(is_from_site));
  return find_or_generate({&generator, options, scenario.seed, replication}, lock);
}

std::shared_ptr<const workload::Workload> WorkloadCache::find_or_generate(
    RunKey key, std::unique_lock<std::mutex>& lock) {
  const auto& [generator, options, seed, replication] = key;
  if (const auto found = recurring_.find(key); found != recurring_.end()) return found->second;
  for (const auto& [cached_key, jobs] : newest_)
    if (cached_key == key) return jobs;

  lock.unlock();
  std::shared_ptr<const workload::Workload> generated =
      generator->generate_workload(options, {seed, static_cast<uint64_t>(replication)});
  const bool has_own_catalog = options.adds_curves();
  const size_t size =
      generated->jobs.size() + (has_own_catalog ? generated->catalog->get_row_count() +
                                                      kJobsPerCurve * generated->catalog->curves.size()
                                                : 0);
  lock.lock();
  if (seen_.size() == kMaxSeenCount) seen_.clear();
  if (seen_.insert(key).second) {
    if (newest_.size() == kMaxNewestCount) newest_.pop_front();
    return newest_.emplace_back(std::move(key), std::move(generated)).second;
  }
  if (recurring_size_ + size > kMaxRecurringSize) {
    recurring_.clear();
    recurring_size_ = 0;
  }
  recurring_size_ += size;
  return recurring_.try_emplace(std::move(key), std::move(generated)).first->second;
}

}  // namespace headroom::analysis
