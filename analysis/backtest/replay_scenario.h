#pragma once

#include <optional>

#include "analysis/backtest/result.h"
#include "analysis/experiment/experiment.h"

namespace headroom::analysis {

// The pool that produced the jobs' record, without the what-if changes of the scenario.
struct ReplayScenario {
  CompiledScenario setup;
  ReplaySource source = ReplaySource::kScenarioFile;
  bool equals_baseline = false;  // If true, replication 1 of the baseline is the same simulation.
};

// Reads the snapshot that `import` wrote beside the baseline's job file or, without one, the scenario file's
// first variant. Unset if the jobs have no record.
std::optional<ReplayScenario> load_replay_scenario(Experiment& experiment,
                                                   std::span<const io::Override> baseline_overrides);

}  // namespace headroom::analysis
