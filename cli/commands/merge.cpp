#include "analysis/driver/merge_driver.h"
#include "cli/terminal.h"

namespace headroom::cli {
namespace {

struct MergeArguments : analysis::MergeOptions {
  bool collect = false;
};

void run_merge(const MergeArguments& options, const Console& console) {
  ConsoleListener listener(console);
  listener.print_document(
      (options.collect ? analysis::collect_results : analysis::merge_shards)(options, listener));
}

}  // namespace

void add_merge_command(CLI::App& program, const Console& console) {
  const auto options = std::make_shared<MergeArguments>();
  Command(program, "merge", "Join the shards of a sweep into the results of one run")
      .add_option("DIR", options->directories,
                  "The shard directories in any order, or their parent directory")
      .add_option("-o,--output", options->output, "The output directory (default: results/NAME)")
      .add_option("--threads", options->thread_count,
                  "How many of the report's simulations at once (default: one for each core)")
      .add_flag("--no-report", options->no_report, "Write no report")
      .add_flag("--anonymize", options->anonymize,
                "Hide the names of owners, groups, jobs and files in the report")
      .add_flag("--collect", options->collect,
                "Only copy results that are merged already, as a DAG's last step does")
      .add_example("headroom merge part1 part2 part3 -o results/site")
      .set_action([options, &console] { run_merge(*options, console); });
}

}  // namespace headroom::cli
