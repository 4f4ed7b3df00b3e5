#pragma once

#include <functional>

#include "analysis/experiment/experiment.h"

namespace headroom::analysis {

struct Run {
  size_t point = 0;
  int replication = 1;
  Summary summary{};
  bool is_simulated = false;
};

// Observes one run, on that run's thread.
class RunObserver : public condor::Observer {
 public:
  // Called serially in run order, after the summary is stored and the setup and workload are destroyed.
  virtual void commit_results() = 0;

  // Whether every earlier run has committed, so that this one can write without buffering.
  std::function<bool()> is_next_to_commit;
};

// May return null to skip a run.
using RunObserverFactory = std::function<std::unique_ptr<RunObserver>(
    const Run&, const SweepPoint&, const CompiledScenario&, const workload::Workload&)>;

struct SweepOptions {
  int thread_count = 0;
  std::function<void(const Run&)> on_done{};  // Called after the run's observers have committed.
  std::vector<RunObserverFactory> observer_factories{};
};

// Validates every point before any simulation, and lists the runs. `precision` may add more (precision.h).
std::vector<Run> plan_sweep(Experiment& experiment, int thread_count);

// Fills in each run's summary. A run with `is_simulated` is repeated only if it has an observer.
void run_sweep(Experiment& experiment, std::span<Run> runs, const SweepOptions& options);

// The summaries of each point that has runs, in order of replication. Runs must be in order of point.
struct PointRuns {
  size_t point = 0;
  std::vector<Summary> summaries{};
};
std::vector<PointRuns> group_by_point(std::span<const Run> runs);

// The first variant at the same swept values or, for a point of the first variant, the baseline.
size_t get_reference_point(const Experiment& experiment, size_t point);

}  // namespace headroom::analysis
