#include "analysis/experiment/sweep.h"

#include <fmt/format.h>
#include <malloc.h>

#include <atomic>

#include "analysis/experiment/parallel.h"

namespace headroom::analysis {
namespace {

// After a large block is freed, malloc raises its mmap threshold and puts later ones on the heap. Small
// long-lived allocations then fragment the heap, and RSS would grow with the point count.
void pin_mmap_threshold() {
  constexpr int kMmapThresholdBytes = 512 << 10, kTrimThresholdBytes = 4 << 20;
  mallopt(M_MMAP_THRESHOLD, kMmapThresholdBytes);
  mallopt(M_TRIM_THRESHOLD, kTrimThresholdBytes);
}

}  // namespace

std::vector<Run> plan_sweep(Experiment& experiment, int thread_count) {
  std::vector<Run> runs;
  run_in_parallel(experiment.get_point_count(), thread_count, [&](size_t point) -> CompletionCallback {
    const int replications =
        experiment.compile_scenario(experiment.get_point(point).overrides).scenario.replications;
    return [&, point, replications] {
      if (static_cast<double>(experiment.get_point_count()) * replications > io::ScenarioFile::kMaxPointCount)
        throw sim::InputError(
            {experiment.get_file().get_path().string()},
            fmt::format("{} points times {} `replications` exceeds the maximum of {} runs; reduce either",
                        experiment.get_point_count(), replications, io::ScenarioFile::kMaxPointCount));
      for (int replication = 1; replication <= replications; ++replication)
        runs.push_back({point, replication});
    };
  });
  return runs;
}

void run_sweep(Experiment& experiment, std::span<Run> runs, const SweepOptions& options) {
  if (runs.size() > 1) pin_mmap_threshold();
  std::atomic<size_t> committed_count = 0;
  run_in_parallel(runs.size(), options.thread_count, [&](size_t index) -> CompletionCallback {
    Run& run = runs[index];
    const SweepPoint point = experiment.get_point(run.point);
    const CompiledScenario setup = experiment.compile_scenario(point.overrides);
    const auto workload = experiment.get_workload(setup, run.replication);
    std::vector<std::shared_ptr<RunObserver>> run_observers;
    std::vector<condor::Observer*> observers;
    for (const RunObserverFactory& make_observer : options.observer_factories) {
      std::unique_ptr<RunObserver> observer = make_observer(run, point, setup, *workload);
      if (!observer) continue;
      observer->is_next_to_commit = [&committed_count, index] { return committed_count == index; };
      observers.push_back(run_observers.emplace_back(std::move(observer)).get());
    }
    if (!std::exchange(run.is_simulated, true) || !observers.empty())
      run.summary = experiment.simulate(setup, *workload, experiment.make_run_options(setup, run.replication),
                                        observers);
    return [&, index, run_observers] {
      for (const auto& observer : run_observers) observer->commit_results();
      if (options.on_done) options.on_done(runs[index]);
      ++committed_count;
    };
  });
}

std::vector<PointRuns> group_by_point(std::span<const Run> runs) {
  std::vector<PointRuns> points;
  for (const Run& run : runs) {
    if (points.empty() || points.back().point != run.point) points.push_back({run.point});
    points.back().summaries.push_back(run.summary);
  }
  return points;
}

size_t get_reference_point(const Experiment& experiment, size_t point) {
  const size_t points_per_variant =
      experiment.get_point_count() / experiment.get_file().get_variants().size();
  return point < points_per_variant ? experiment.get_baseline_index() : point % points_per_variant;
}

}  // namespace headroom::analysis
