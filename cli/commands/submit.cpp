#include <fmt/format.h>
#include <sys/wait.h>

#include <ostream>

#include "analysis/batch/shard.h"
#include "analysis/driver/submit_driver.h"
#include "cli/scenario_options.h"
#include "cli/terminal.h"
#include "io/text/text.h"

namespace headroom::cli {
namespace {

namespace batch = analysis::batch;

struct SubmitOptions : SweepOptions {
  std::string system;
  std::vector<std::string> directives;
  int shard_count = 0;
  bool dry_run = false;
};

analysis::SubmissionOptions parse_submission_options(const SubmitOptions& options) {
  const auto* system = std::ranges::find(analysis::kBatchSystemNames, options.system);
  if (system == std::end(analysis::kBatchSystemNames))
    throw sim::InputError({"--to"}, "invalid value `" + options.system + "`; expected `htcondor` or `slurm`");
  if (options.shard_count < 1 || options.shard_count > batch::Shard::kMaxCount)
    throw sim::InputError({"--shards"}, fmt::format("the job count is {}, but must be from 1 to {}",
                                                    options.shard_count, batch::Shard::kMaxCount));
  for (const std::string& directive : options.directives)
    if (directive != sanitize_for_terminal(directive) || io::trim(directive).ends_with('\\'))
      throw sim::InputError(
          {"--directive"},
          "`" + sanitize_for_terminal(directive) +
              "` contains a control character or ends with a backslash; pass one line per --directive");
  return {static_cast<analysis::BatchSystem>(system - analysis::kBatchSystemNames), options.shard_count,
          options.directives, options.output, options.thread_count};
}

void run_submit_command(const std::string& command_line, const Console& console) {
  console.out.flush();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread is running.
  if (const int status = std::system(command_line.c_str()); !WIFEXITED(status) || WEXITSTATUS(status) != 0)
    throw std::runtime_error("the jobs were not submitted. Their files are ready; on a submit host, run: " +
                             command_line);
}

void submit_sweep(const SubmitOptions& options, const Console& console) {
  const analysis::SubmissionOptions submission = parse_submission_options(options);
  ConsoleListener listener(console);
  const auto [document, command_line, results] =
      analysis::prepare_submission(options.make_run_spec(), submission, listener);
  listener.print_document(document);
  if (options.dry_run) {
    console.out << "Nothing was submitted. To submit: " << command_line << '\n';
  } else {
    run_submit_command(command_line, console);
  }
  console.out << "Results will be in " << results.string() << '\n';
}

}  // namespace

void add_submit_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<SubmitOptions>();
  Command command(program, "submit", "Run a sweep as jobs on HTCondor or Slurm, and merge their results");
  options->declare_input(command);
  options->declare_output(command);
  options->declare_tables(command);
  command.add_option("--to", options->system, "`htcondor` or `slurm`")
      .add_option("--shards", options->shard_count, "How many jobs share the runs")
      .add_option("--directive", options->directives, "A submit command, or an #SBATCH option, for every job")
      .add_flag("--dry-run", options->dry_run, "Write the jobs' files, and submit nothing")
      .add_example("headroom submit site.yaml --to htcondor --shards 50 --directive 'accounting_group = ops'")
      .set_action([options, &console] { submit_sweep(*options, console); });
}

}  // namespace headroom::cli
