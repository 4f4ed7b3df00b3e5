#include "analysis/driver/sweep_driver.h"
#include "cli/scenario_options.h"
#include "cli/terminal.h"

namespace headroom::cli {
namespace {

struct RunOptions : SweepOptions {
  std::string shard;
};

void run_scenario(const RunOptions& options, const Console& console) {
  const auto shard =
      options.shard.empty() ? std::nullopt : std::optional(analysis::batch::Shard::parse(options.shard));
  ConsoleListener listener(console);
  listener.print_document(analysis::execute_sweep(options.make_run_spec(),
                                                  {shard, options.output, options.thread_count}, listener));
}

}  // namespace

void add_run_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<RunOptions>();
  Command command(program, "run", "Simulate every variant, sweep point and replication, and compare them");
  options->declare_input(command);
  options->declare_output(command);
  options->declare_tables(command);
  command.add_option("--shard", options->shard, "I/N: simulate only shard I of N, for `merge` to join")
      .add_example("headroom run site.yaml --set policy.hold_above=2 -o results/grace")
      .set_action([options, &console] { run_scenario(*options, console); });
}

}  // namespace headroom::cli
