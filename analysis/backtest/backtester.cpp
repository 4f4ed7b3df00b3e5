#include "analysis/backtest/backtester.h"

#include "analysis/backtest/comparison.h"

namespace headroom::analysis {
namespace {

class BacktestObserver final : public RunObserver {
 public:
  BacktestObserver(const CompiledScenario& setup, const workload::Workload& workload,
                   std::optional<BacktestResult>& result)
      : observer_(workload, setup.built.pool), result_(result) {}

  void on_attempt_ended(const condor::AttemptRecord& attempt) override {
    observer_.on_attempt_ended(attempt);
  }
  void on_job_ended(const condor::JobRecord& job) override { observer_.on_job_ended(job); }
  void on_run_ended(sim::Time start, sim::Time end) override { observer_.on_run_ended(start, end); }
  void commit_results() override { result_ = compare_with_record(observer_.take_statistics()); }

 private:
  ReplayObserver observer_;
  std::optional<BacktestResult>& result_;
};

}  // namespace

Backtester::Backtester(Experiment& experiment, std::span<const io::Override> baseline_overrides)
    : experiment_(experiment), replay_(load_replay_scenario(experiment, baseline_overrides)) {
  // The replay may name job or submit files that no point reads.
  if (replay_) experiment.get_workloads().get_source_workload(replay_->setup.scenario);
}

RunObserverFactory Backtester::make_observer_factory() {
  return [this](const Run& run, const SweepPoint&, const CompiledScenario& setup,
                const workload::Workload& workload) -> std::unique_ptr<RunObserver> {
    if (!replay_ || !replay_->equals_baseline || run.point != experiment_.get_baseline_index() ||
        run.replication != 1)
      return nullptr;
    return std::make_unique<BacktestObserver>(setup, workload, result_);
  };
}

std::optional<BacktestResult> Backtester::compute_result() {
  if (!replay_) return std::nullopt;
  if (!result_) {
    const CompiledScenario& setup = replay_->setup;
    const auto workload = experiment_.get_workload(setup, 1);
    ReplayObserver observer(*workload, setup.built.pool);
    experiment_.simulate(setup, *workload, experiment_.make_run_options(setup, 1), {&observer});
    result_ = compare_with_record(observer.take_statistics());
  }
  result_->source = replay_->source;
  return result_;
}

Verification verify_model(Experiment& experiment, bool ignores_failure) {
  return {Backtester(experiment, experiment.get_file().get_variants().front().overrides).compute_result(),
          ignores_failure};
}

}  // namespace headroom::analysis
