#include "analysis/driver/submit_driver.h"

#include <fmt/format.h>

#include "analysis/backtest/backtester.h"
#include "analysis/batch/executable_info.h"
#include "analysis/batch/input_bundle.h"
#include "analysis/batch/job_files.h"
#include "analysis/driver/sweep_results.h"
#include "analysis/experiment/precision.h"
#include "analysis/report/document/number_format.h"
#include "io/text/shell_word.h"

namespace headroom::analysis {
namespace {

namespace fs = std::filesystem;

// Files that differ from the manifest belong to running jobs or are user edits, and must not be overwritten.
bool is_unmodified(const fs::path& directory) {
  const io::Manifest manifest = io::read_manifest(directory);
  std::error_code error;
  return std::ranges::all_of(
      fs::recursive_directory_iterator(directory, error), [&](const fs::directory_entry& entry) {
        const std::string name = entry.path().lexically_relative(directory);
        const auto recorded = manifest.find(name);
        return entry.is_directory() || name.starts_with(".headroom-") ||
               (recorded != manifest.end() && recorded->second == io::compute_file_digest(entry));
      });
}

fs::path choose_jobs_directory(const fs::path& results, std::string_view system) {
  fs::path directory = results / system;
  for (int number = 2; !is_unmodified(directory); ++number)
    directory = results / fmt::format("{}-{}", system, number);
  return directory;
}

// Returns the dynamic loader's file name.
std::string add_executable(io::OutputDirectory& directory) {
  const auto add_file = [&](const std::string& name, const fs::path& source) {
    io::OutputFile& copy = directory.open_file(name);
    copy.append_file(source);
    fs::permissions(copy.get_temporary_path(),
                    fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
  };
  const batch::ExecutableFiles files = batch::find_executable_files();
  add_file("headroom", files.program);
  for (const fs::path& library : files.libraries) add_file("lib" / library.filename(), library);
  return files.loader.filename();
}

// Rejects an unusable output directory before the jobs run.
void check_results_writable(const fs::path& results, const batch::RunSpec& run_spec, Experiment& experiment) {
  ResultDirectory directory(results, experiment);
  const SweepResults reserved(run_spec, experiment, directory);
  directory.open_file("intervals.csv");
  directory.reserve_report();
}

}  // namespace

PreparedSubmission prepare_submission(const batch::RunSpec& run_spec, const SubmissionOptions& options,
                                      ProgressListener& listener) {
  const auto experiment = run_spec.open_experiment();
  std::vector<Run> runs = plan_sweep(*experiment, options.thread_count);
  plan_max_replications(*experiment, runs);
  const Backtester backtester(*experiment);  // Adds its files to the bundle.
  batch::compute_fingerprint(run_spec, *experiment);
  listener.on_warnings(experiment->get_warnings());
  if (std::cmp_greater(options.shard_count, runs.size()))
    listener.on_warnings(
        {fmt::format("--shards is {}, but the sweep has only {} run(s), so some shards will be empty",
                     options.shard_count, runs.size())});
  const fs::path results = get_results_path(options.output, run_spec.scenario);
  check_results_writable(results, run_spec, *experiment);

  ResultDirectory directory(
      choose_jobs_directory(results, kBatchSystemNames[static_cast<size_t>(options.system)]), *experiment);
  batch::write_bundle(run_spec, *experiment, directory);
  const batch::JobPlan plan{options.shard_count, batch::estimate_resources(run_spec, *experiment, runs),
                            add_executable(directory), options.directives};
  const batch::JobFiles files =
      (options.system == BatchSystem::kSlurm ? batch::generate_slurm_files
                                             : batch::generate_htcondor_files)(plan);
  for (const auto& [name, text] : files.texts) directory.open_file(name).write(text);
  directory.open_file("logs/.keep");
  directory.mark_stale(batch::kBundleDirectory);
  directory.mark_stale("lib");
  listener.on_warnings(directory.commit());

  // `./` keeps cd from searching CDPATH, or taking the name for an option.
  return {{fmt::format("{} runs in {} shards. The largest run took {} MiB, so each job asks for {} MiB.",
                       report::format_value(runs.size()), report::format_value(plan.shard_count),
                       report::format_value(std::round(plan.estimate.measured_mib)),
                       report::format_value(plan.estimate.request_mib)),
           "The jobs' files are in " + directory.get_path().string(),
           {}},
          fmt::format("cd {} && {}", quote_shell_word("." / directory.get_path()), files.command),
          results};
}

}  // namespace headroom::analysis
