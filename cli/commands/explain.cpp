#include <fmt/format.h>

#include <ostream>

#include "analysis/experiment/job_timeline.h"
#include "cli/scenario_options.h"
#include "cli/terminal.h"
#include "io/text/text.h"

namespace headroom::cli {
namespace {

constexpr size_t kMaxTimelineCount = 8;

struct ExplainOptions : ScenarioOptions {
  std::string job_id, variant;
};

std::string format_job_timeline(const analysis::JobTimeline& timeline) {
  std::string text = sanitize_for_terminal(timeline.header) + "\n\n";
  for (const condor::JobEvent& event : timeline.events) {
    std::string time = fmt::format("{} s", sim::to_seconds(event.time));
    for (const std::string& line : io::split(event.text, "\n"))
      text += fmt::format("{:>14}  {}\n", std::exchange(time, ""), sanitize_for_terminal(line));
  }
  return text + "\n" + timeline.footer + "\n";
}

void run_explain_command(const ExplainOptions& options, const Console& console) {
  const auto experiment = options.open_experiment();
  size_t printed_count = 0;
  for (size_t index = 0; index < experiment->get_point_count(); ++index) {
    const analysis::SweepPoint point = experiment->get_point(index);
    if (!options.variant.empty() && point.variant != options.variant) continue;
    if (printed_count++ == kMaxTimelineCount) {
      console.out << "\nThere are more points; choose one with --variant and --set.\n";
      break;
    }
    const analysis::JobTimeline timeline =
        analysis::trace_job(*experiment, experiment->compile_scenario(point.overrides), options.job_id);
    if (experiment->get_point_count() > 1)
      console.out << (printed_count > 1 ? "\n" : "") << "== " << sanitize_for_terminal(point.format_label())
                  << " ==\n";
    console.out << format_job_timeline(timeline);
  }
  if (printed_count == 0)
    throw sim::InputError(
        {options.scenario},
        fmt::format("--variant is `{}`, but the scenario has no variant of that name", options.variant));
  print_warnings(console, experiment->get_warnings());
}

}  // namespace

void add_explain_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<ExplainOptions>();
  Command command(program, "explain",
                  "Print one job's timeline: why it waited, what it used, and which rule ended it");
  options->declare_input(command);
  command.add_option("JOB_ID", options->job_id, "As in the job file")
      .add_option("--variant", options->variant, "Only in this variant")
      .add_example("headroom explain site.yaml 1234.0 --variant strict")
      .set_action([options, &console] { run_explain_command(*options, console); });
}

}  // namespace headroom::cli
