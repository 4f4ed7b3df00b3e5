#include "analysis/driver/chart_data_collection.h"

#include <cmath>
#include <numbers>

#include "analysis/experiment/parallel.h"
#include "analysis/report/context/chart_data.h"
#include "analysis/sizing/peak_classes.h"

namespace headroom::analysis {
namespace {

using report::ChartDataMap;
using report::ChartDataObserver;

// Above this point count, observing every point costs more than simulating the charted ones again.
constexpr size_t kMaxObservedPointCount = 24;

class ChartDataRunObserver final : public RunObserver {
 public:
  ChartDataRunObserver(const CompiledScenario& compiled_scenario, const workload::Workload& workload,
                       size_t point, ChartDataMap& chart_data)
      : observer_(compiled_scenario, workload), point_(point), chart_data_(chart_data) {}

  void on_attempt_ended(const condor::AttemptRecord& attempt) override {
    observer_.on_attempt_ended(attempt);
  }
  void on_job_ended(const condor::JobRecord& job) override { observer_.on_job_ended(job); }
  void on_run_ended(sim::Time start, sim::Time end) override { observer_.on_run_ended(start, end); }
  void commit_results() override { chart_data_[point_] = observer_.get_chart_data(); }

 private:
  ChartDataObserver observer_;
  size_t point_;
  ChartDataMap& chart_data_;
};

}  // namespace

RunObserverFactory make_chart_data_observer_factory(const Experiment& experiment, ChartDataMap& chart_data) {
  const size_t point_count = experiment.get_point_count(),
               points_per_variant = point_count / experiment.get_file().get_variants().size();
  return [&chart_data, point_count, points_per_variant, baseline = experiment.get_baseline_index()](
             const Run& run, const SweepPoint&, const CompiledScenario& compiled_scenario,
             const workload::Workload& workload) -> std::unique_ptr<RunObserver> {
    // A ChartData retains its run's catalog, and with spikes or classes each run has its own.
    const workload::WorkloadOptions& workload_options = compiled_scenario.scenario.workload.options;
    const bool is_large = workload_options.spikes.is_enabled() || !workload_options.classes.empty();
    const bool is_charted = run.point % points_per_variant == baseline &&
                            run.point / points_per_variant < Selection::kMaxChartedCountInLargeSweep;
    if (run.replication > 1 ||
        (point_count > (is_large ? Selection::kMaxChartedCount : kMaxObservedPointCount) && !is_charted))
      return nullptr;
    return std::make_unique<ChartDataRunObserver>(compiled_scenario, workload, run.point, chart_data);
  };
}

void simulate_chart_data(Experiment& experiment,
                         const std::vector<std::pair<size_t, io::Scenario>>& scenarios, int thread_count,
                         ChartDataMap& chart_data) {
  run_in_parallel(scenarios.size(), thread_count, [&](size_t index) -> CompletionCallback {
    const CompiledScenario compiled_scenario = experiment.compile_scenario(scenarios[index].second);
    const auto workload = experiment.get_workload(compiled_scenario, 1);
    ChartDataObserver observer(compiled_scenario, *workload);
    experiment.simulate(compiled_scenario, *workload, experiment.make_run_options(compiled_scenario, 1),
                        {&observer});
    return [&, index, result = observer.get_chart_data()] { chart_data[scenarios[index].first] = result; };
  });
}

std::vector<PeakClass> estimate_peak_classes(Experiment& experiment, const io::Scenario& scenario) {
  constexpr size_t kMaxSampleSize = 400;
  const auto population = experiment.get_workloads().get_run_workload(scenario, 1);
  const size_t job_count = population->jobs.size();
  workload::Workload sample{population->catalog, {}};
  JobList indexes;
  // A fixed stride could alias with a period in the trace; multiples of the golden ratio cannot.
  for (uint32_t index = 0; index < std::min(job_count, kMaxSampleSize); ++index) {
    const auto sampled_index = static_cast<size_t>(std::fmod(index * std::numbers::phi, 1) * job_count);
    sample.jobs.push_back(population->jobs[job_count <= kMaxSampleSize ? index : sampled_index]);
    indexes.push_back(index);
  }
  Sizing sizing;
  find_classes(WasteModel(sample, {}, true), {}, indexes, sizing);
  return sizing.classes;
}

}  // namespace headroom::analysis
