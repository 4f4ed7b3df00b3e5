#include "cli/scenario_options.h"

#include <fmt/format.h>

#include "analysis/batch/input_bundle.h"

namespace headroom::cli {

void ScenarioOptions::declare_input(Command& command) {
  command.add_option("SCENARIO", scenario, "A scenario file")
      .add_option("--set", overrides, "KEY=VALUE: override a scenario key by its dotted path")
      .add_flag("--every-tick", every_tick, "Skip no timer. Slow, and gives the same results");
}

void ScenarioOptions::declare_output(Command& command) {
  command.add_option("-o,--output", output, "The output directory (default: results/NAME)")
      .add_option("--threads", thread_count, "How many runs at once (default: one for each core)")
      .add_flag("--no-report", no_report, "Write no report")
      .add_flag("--anonymize", anonymize, "Hide the names of owners, groups, jobs and files in the report");
  get_arguments = command.make_arguments_getter();
}

void ScenarioOptions::declare_backtest(Command& command) {
  command.add_flag("--ignore-backtest", ignore_backtest,
                   "Give the verdict and active rules even if the replay disagrees with the jobs' record");
}

std::unique_ptr<analysis::Experiment> ScenarioOptions::open_experiment() const {
  auto experiment = std::make_unique<analysis::Experiment>(scenario, overrides);
  experiment->every_tick = every_tick;
  return experiment;
}

// The command omits options that cannot change a result, so that the report's bytes do not depend on them.
analysis::RecommendationSpec ScenarioOptions::get_recommendation_spec() const {
  return {{scenario, overrides, false, false, no_report, anonymize, every_tick},
          get_arguments({"--output", "--threads", "--every-tick"}),
          output,
          thread_count,
          ignore_backtest};
}

void SweepOptions::declare_tables(Command& command) {
  command.add_flag("--attempts", attempts, "Also write attempts.csv, with a row for each start of a job")
      .add_flag("--breakdown", breakdown,
                "Also write breakdown.csv, by owner, group, request size and node group");
}

analysis::batch::RunSpec SweepOptions::make_run_spec() const {
  if (!analysis::batch::is_bundle(scenario))
    return {scenario, overrides, attempts, breakdown, no_report, anonymize, every_tick};
  if (!overrides.empty())
    throw sim::InputError(
        {scenario},
        fmt::format("--set {} cannot be applied to an input bundle; apply it to the original scenario",
                    overrides.front()));
  analysis::batch::RunSpec bundled = analysis::batch::read_bundle(scenario);
  bundled.attempts |= attempts;
  bundled.breakdown |= breakdown;
  bundled.no_report |= no_report;
  bundled.anonymize |= anonymize;
  bundled.every_tick |= every_tick;
  return bundled;
}

}  // namespace headroom::cli
