#include "analysis/driver/recommendation_drivers.h"
#include "cli/scenario_options.h"
#include "cli/terminal.h"

namespace headroom::cli {
namespace {

struct RecommendOptions : ScenarioOptions {
  int simulation_count = 0;
};

void run_recommend_command(const RecommendOptions& options, const Console& console) {
  ConsoleListener listener(console);
  listener.print_document(
      analysis::execute_recommend(options.get_recommendation_spec(), options.simulation_count, listener));
}

}  // namespace

void add_recommend_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<RecommendOptions>();
  Command command(program, "recommend", "Search for the best policy, and write it as HTCondor configuration");
  options->declare_input(command);
  options->declare_output(command);
  options->declare_backtest(command);
  command
      .add_option("--simulations", options->simulation_count,
                  "How many the search may use, before it confirms the winner")
      .add_example("headroom recommend site.yaml --set limits.wait_p95_s=4h")
      .set_action([options, &console] { run_recommend_command(*options, console); });
}

}  // namespace headroom::cli
