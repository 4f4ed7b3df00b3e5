#pragma once

#include "analysis/backtest/replay_scenario.h"
#include "analysis/backtest/verification.h"
#include "analysis/experiment/sweep.h"

namespace headroom::analysis {

class Backtester {
 public:
  // Reads every file that the backtest needs, so construct it before the inputs are hashed or packed.
  Backtester(Experiment& experiment, std::span<const io::Override> baseline_overrides);
  explicit Backtester(Experiment& experiment)
      : Backtester(experiment, experiment.get_point(experiment.get_baseline_index()).overrides) {}

  // Observes the baseline's run in a sweep, if it is the same simulation as the backtest.
  RunObserverFactory make_observer_factory();

  // Simulates, unless the observer has already collected that run. Unset if the jobs have no record.
  std::optional<BacktestResult> compute_result();

 private:
  Experiment& experiment_;
  std::optional<ReplayScenario> replay_;
  std::optional<BacktestResult> result_;
};

// The backtest for a command that starts from the scenario's first variant.
Verification verify_model(Experiment& experiment, bool ignores_failure);

}  // namespace headroom::analysis
