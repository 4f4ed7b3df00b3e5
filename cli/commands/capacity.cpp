#include "analysis/driver/recommendation_drivers.h"
#include "cli/scenario_options.h"
#include "cli/terminal.h"

namespace headroom::cli {
namespace {

struct CapacityOptions : ScenarioOptions {
  std::string growth;
};

void run_capacity_command(CapacityOptions options, const Console& console) {
  if (!options.growth.empty()) options.overrides.push_back("growth=[" + options.growth + "]");
  ConsoleListener listener(console);
  listener.print_document(analysis::execute_capacity(options.get_recommendation_spec(), listener));
}

}  // namespace

void add_capacity_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<CapacityOptions>();
  Command command(program, "capacity",
                  "Find the cheapest pool that meets the scenario's limits, now and as the load grows");
  options->declare_input(command);
  options->declare_output(command);
  options->declare_backtest(command);
  command
      .add_option("--growth", options->growth,
                  "The loads to plan for, with commas between (default: 20%,50%)")
      .add_example("headroom capacity site.yaml --set limits.wait_p95_s=2h --growth 30%")
      .set_action([options, &console] { run_capacity_command(*options, console); });
}

}  // namespace headroom::cli
