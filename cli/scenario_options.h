#pragma once

#include <filesystem>

#include "analysis/batch/run_spec.h"
#include "analysis/driver/recommendation_session.h"
#include "cli/command.h"

namespace headroom::cli {

// The arguments of every command that simulates a scenario.
struct ScenarioOptions {
  std::string scenario, output;
  std::vector<std::string> overrides;
  int thread_count = 0;
  bool every_tick = false, no_report = false, anonymize = false, ignore_backtest = false;
  Command::ArgumentsGetter get_arguments;

  // SCENARIO, --set and --every-tick; then -o, --threads, --no-report and --anonymize.
  void declare_input(Command& command);
  void declare_output(Command& command);

  // --ignore-backtest, for the commands that give a verdict.
  void declare_backtest(Command& command);

  std::unique_ptr<analysis::Experiment> open_experiment() const;

  analysis::RecommendationSpec get_recommendation_spec() const;
};

// The options of the commands that run a sweep, locally or on a batch system.
struct SweepOptions : ScenarioOptions {
  bool attempts = false, breakdown = false;

  void declare_tables(Command& command);

  // SCENARIO may be an input bundle, whose stored options are merged with these.
  analysis::batch::RunSpec make_run_spec() const;
};

}  // namespace headroom::cli
