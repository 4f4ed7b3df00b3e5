#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "io/scenario/scenario.h"

namespace headroom::analysis {

// Reads each set of job files once, and generates each run's workload. Thread-safe.
class WorkloadCache {
 public:
  // The unmodified job files, and one sample of any job classes.
  std::shared_ptr<const workload::Workload> get_source_workload(const io::Scenario& scenario);

  // The warnings from reading the job files.
  const std::vector<std::string>& get_warnings(const io::Scenario& scenario);

  // Independent of the policy: depends only on the `workload` section, the seed and `replication`.
  std::shared_ptr<const workload::Workload> get_run_workload(const io::Scenario& scenario, int replication);

 private:
  struct Source {
    io::LoadedWorkload loaded;
    std::map<bool, workload::WorkloadGenerator> generators;  // Keyed by `uses_curve_templates`.
  };
  using RunKey = std::tuple<const workload::WorkloadGenerator*, workload::WorkloadOptions, uint64_t, int>;

  Source& load_source(const io::Scenario& scenario);
  static const workload::WorkloadGenerator& get_generator(Source& source, bool uses_curve_templates);

  // Requires `lock` to be held, and releases it during generation.
  std::shared_ptr<const workload::Workload> find_or_generate(RunKey key, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::map<std::pair<io::WorkloadFiles, classad::Dialect>, Source> sources_;
  std::set<RunKey> seen_;
  std::deque<std::pair<RunKey, std::shared_ptr<const workload::Workload>>> newest_;
  std::map<RunKey, std::shared_ptr<const workload::Workload>> recurring_;
  size_t recurring_size_ = 0;
};

}  // namespace headroom::analysis
