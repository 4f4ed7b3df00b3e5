#include "analysis/driver/merge_driver.h"

#include <fmt/format.h>

#include "analysis/backtest/backtester.h"
#include "analysis/batch/executable_info.h"
#include "analysis/batch/journal.h"
#include "analysis/batch/shard.h"
#include "analysis/driver/sweep_results.h"
#include "analysis/experiment/precision.h"
#include "analysis/experiment/result_files.h"

namespace headroom::analysis {
namespace {

namespace fs = std::filesystem;

// The runs of all the shards, and the byte range of each run's rows in each table.
class ShardedRuns {
 public:
  ShardedRuns(const std::vector<batch::ShardManifest>& shards, const std::vector<SweepResults::Table>& tables)
      : tables_(tables) {
    for (const batch::ShardManifest& shard : shards) {
      std::vector<uint64_t> starts;
      starts.reserve(tables.size());
      for (const SweepResults::Table& table : tables) starts.push_back(table.header.size());
      batch::read_journal(shard.path / batch::kJournalFile, [&](const batch::JournalEntry& entry) {
        std::vector<uint64_t> ends;
        ends.reserve(tables.size());
        for (size_t table = 0; table < tables.size(); ++table)
          ends.push_back(entry.checkpoints.at(table).bytes);
        runs_[{entry.run.point, entry.run.replication}] = {entry.run, &shard.path, starts, ends};
        starts = ends;
      });
    }
  }

  void copy_summaries(std::span<Run> runs) const {
    for (Run& run : runs) run = find_run(run).run;
  }

  void copy_rows(std::span<const Run> runs) const {
    for (const Run& run : runs) {
      const StoredRun& found = find_run(run);
      for (size_t table = 0; table < tables_.size(); ++table)
        tables_[table].file.append_file(*found.directory / tables_[table].name, found.starts[table],
                                        found.ends[table] - found.starts[table]);
    }
  }

 private:
  struct StoredRun {
    Run run;
    const fs::path* directory = nullptr;
    std::vector<uint64_t> starts, ends;
  };

  const StoredRun& find_run(const Run& run) const {
    const auto found = runs_.find({run.point, run.replication});
    if (found == runs_.end())
      throw sim::InputError({}, fmt::format("no shard has replication {} of point index {}; merge with the "
                                            "Headroom build that ran the shards",
                                            run.replication, run.point));
    return found->second;
  }

  const std::vector<SweepResults::Table>& tables_;
  std::map<std::pair<size_t, int>, StoredRun> runs_;
};

void check_build_id(const batch::ShardManifest& shard, bool writes_report) {
  if (shard.fingerprint.program == batch::get_executable_digest()) return;
  const bool has_same_columns = shard.columns == format_summary_names();
  if (writes_report || !has_same_columns)
    throw sim::InputError(
        {shard.path.string()},
        fmt::format("another build of Headroom (version {}) ran these shards; merge them with that one{}",
                    shard.fingerprint.version, has_same_columns ? ", or give --no-report" : ""));
}

}  // namespace

report::Document merge_shards(const MergeOptions& options, ProgressListener& listener) {
  const std::vector<batch::ShardManifest> shards = batch::load_shards(options.directories);
  batch::RunSpec run_spec = batch::read_bundle(shards.front().path / batch::kBundleDirectory);
  run_spec.no_report |= options.no_report;
  run_spec.anonymize |= options.anonymize || std::ranges::any_of(shards, &batch::ShardManifest::anonymize);
  check_build_id(shards.front(), !run_spec.no_report);
  const auto experiment = run_spec.open_experiment();
  std::vector<Run> runs = plan_sweep(*experiment, options.thread_count);

  ResultDirectory directory(get_results_path(options.output, run_spec.scenario), *experiment, "",
                            [&](const fs::path& file) {
                              return batch::is_bundled(run_spec, file) ||
                                     std::ranges::any_of(shards, [&](const batch::ShardManifest& shard) {
                                       return fs::equivalent(shard.path, file.parent_path());
                                     });
                            });
  const SweepResults results(run_spec, *experiment, directory);
  const ShardedRuns sharded(shards, results.get_tables());
  replicate_to_precision(*experiment, runs,
                         [&](std::span<Run> added_runs) { sharded.copy_summaries(added_runs); });
  listener.on_warnings(experiment->get_warnings());
  sharded.copy_summaries(runs);
  results.write_table_headers();
  sharded.copy_rows(runs);
  return commit_results(
      directory, results.finish(runs, {}, Backtester(*experiment).compute_result(), options.thread_count),
      listener);
}

report::Document collect_results(const MergeOptions& options, ProgressListener& listener) {
  if (options.directories.size() != 1 || options.output.empty())
    throw sim::InputError(
        {"--collect"},
        fmt::format(
            "requires -o and exactly one DIR of merged results, but got {} DIR argument(s) and -o `{}`",
            options.directories.size(), options.output));
  const fs::path merged = options.directories.front();
  io::OutputDirectory directory(options.output);
  for (const auto& [name, digest] : io::read_manifest(merged)) {
    directory.open_file(name).append_file(merged / name);
    if (directory.open_file(name).get_digest() != digest)
      throw std::runtime_error((merged / name).string() +
                               " is corrupt: its digest does not match the manifest");
  }
  if (!directory.has_file("summary.csv"))
    throw std::runtime_error(merged.string() + " has no summary.csv in its manifest");
  return commit_results(directory, {}, listener);
}

}  // namespace headroom::analysis
