#include "analysis/driver/recommendation_drivers.h"
#include "cli/scenario_options.h"
#include "cli/terminal.h"
#include "io/text/text.h"

namespace headroom::cli {
namespace {

struct SizeOptions : ScenarioOptions {
  analysis::SizeOptions sizing;
  std::string by, cost = "curve";
};

void run_size_command(SizeOptions options, const Console& console) {
  if (options.cost != "curve" && options.cost != "tovar")
    throw sim::InputError({"--cost"}, "invalid value `" + options.cost + "`; expected `curve` or `tovar`");
  options.sizing.uses_tovar_cost = options.cost == "tovar";
  options.sizing.predictor_names = io::split(options.by, ", ");
  options.sizing.thread_count = options.thread_count;
  ConsoleListener listener(console);
  listener.print_document(
      analysis::execute_size(options.get_recommendation_spec(), options.sizing, listener));
}

}  // namespace

void add_size_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<SizeOptions>();
  Command command(program, "size", "Learn a first request and a retry schedule for each kind of job");
  options->declare_input(command);
  options->declare_output(command);
  options->declare_backtest(command);
  command
      .add_option("--learn-from", options->sizing.learn_from,
                  "An expression that selects the jobs to learn from (default: all)")
      .add_option("--by", options->by,
                  "The attributes to use, with commas between (default: all that are known at submission)")
      .add_option("--quantum", options->sizing.quantum_mib,
                  "Make requests multiples of this many MiB (default: as the pool rounds them)")
      .add_option(
          "--cost", options->cost,
          "`curve`: a try fails where its curve passes the request. `tovar`: Tovar et al.'s two tries")
      .add_example("headroom size site.yaml --learn-from 'submit_s < 1209600'")
      .set_action([options, &console] { run_size_command(*options, console); });
}

}  // namespace headroom::cli
