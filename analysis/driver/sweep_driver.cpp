#include "analysis/driver/sweep_driver.h"

#include <fmt/format.h>

#include "analysis/backtest/backtester.h"
#include "analysis/batch/journal.h"
#include "analysis/driver/chart_data_collection.h"
#include "analysis/driver/sweep_results.h"
#include "analysis/experiment/precision.h"
#include "analysis/experiment/result_files.h"
#include "analysis/report/document/number_format.h"

namespace headroom::analysis {
namespace {

class SweepDriver {
 public:
  SweepDriver(const batch::RunSpec& run_spec, const SweepDriverOptions& options, ProgressListener& listener)
      : options_(options),
        listener_(listener),
        shard_(options.shard),
        run_spec_(run_spec),
        experiment_(run_spec_.open_experiment()),
        runs_(plan_sweep(*experiment_, options.thread_count)),
        backtester_(*experiment_),
        fingerprint_(is_resumable() || shard_
                         ? std::optional(batch::compute_fingerprint(run_spec_, *experiment_))
                         : std::nullopt),
        directory_(get_directory_path(), *experiment_, compute_resume_key()),
        results_(run_spec_, *experiment_, directory_),
        scratch_journal_(directory_.get_scratch_directory() / "journal",
                         directory_.get_scratch_directory() / "journal") {
    if (fingerprint_) open_journal();
    results_.write_table_headers();
  }

  report::Document execute() {
    return commit_results(directory_, shard_ ? run_shard() : run_all_points(), listener_);
  }

 private:
  // A single simulation has nothing to resume, so its inputs are not hashed.
  bool is_resumable() const {
    return (runs_.size() > 1 || has_precision(*experiment_)) && !experiment_->get_inputs().has_opened_pipe();
  }

  std::string compute_resume_key() const {
    if (!fingerprint_) return "";
    return io::compute_digest(fmt::format("{} {} {}", fingerprint_->compute_digest(),
                                          shard_ ? shard_->to_string() : "", run_spec_.every_tick));
  }

  std::filesystem::path get_directory_path() const {
    std::filesystem::path directory = get_results_path(options_.output, run_spec_.scenario);
    if (!shard_) return directory;
    if (options_.output.empty())
      return directory / fmt::format("shard-{}-of-{}", shard_->number, shard_->count);
    check_no_sibling_shard(directory);
    return directory;
  }

  void check_no_sibling_shard(const std::filesystem::path& directory) const {
    std::optional<batch::ShardManifest> existing;
    try {
      existing = batch::ShardManifest::read(directory);
    } catch (const sim::InputError&) {
      return;
    }
    if (existing->fingerprint == *fingerprint_ && existing->shard.count == shard_->count &&
        existing->shard.number != shard_->number)
      throw sim::InputError({directory.string()},
                            fmt::format("the output directory has shard {} of the same sweep; give each "
                                        "shard its own directory with -o",
                                        existing->shard.to_string()));
  }

  void open_journal() {
    std::vector<io::OutputFile*> tables;
    for (const SweepResults::Table& table : results_.get_tables()) tables.push_back(&table.file);
    journal_.emplace(shard_ ? directory_.open_file(batch::kJournalFile) : scratch_journal_, tables);
    if (journal_->get_restored_count() > 0)
      listener_.on_stage(fmt::format("Resuming: {} run(s) were done before.",
                                     report::format_value(journal_->get_restored_count())));
  }

  void simulate_remaining_runs(RunObserverFactory chart_observer_factory) {
    if (journal_) journal_->restore_summaries(runs_);
    const std::span<Run> remaining = std::span(runs_).subspan(journal_ ? journal_->get_finished_count() : 0);
    size_t done_count = 0;

    SweepOptions sweep{options_.thread_count, [&](const Run& run) {
                         if (journal_) journal_->add_finished(run);
                         directory_.keep_temporary_files();
                         listener_.on_progress(++done_count, remaining.size());
                       }};
    for (const SweepResults::Table& table : results_.get_tables())
      sweep.observer_factories.push_back(table.observer_factory);
    if (!shard_) sweep.observer_factories.push_back(backtester_.make_observer_factory());
    if (chart_observer_factory) sweep.observer_factories.push_back(std::move(chart_observer_factory));
    if (!remaining.empty()) listener_.on_progress(0, remaining.size());
    run_sweep(*experiment_, remaining, sweep);
  }

  report::Document run_all_points() {
    if (!run_spec_.no_report) directory_.reserve_report();
    replicate_to_precision(*experiment_, runs_, [&](std::span<Run> added_runs) {
      if (journal_) journal_->restore_summaries(added_runs);
      run_sweep(*experiment_, added_runs, {options_.thread_count, [&](const Run& run) {
                                             if (journal_) journal_->add_summary(run);
                                             directory_.keep_temporary_files();
                                           }});
    });
    listener_.on_warnings(experiment_->get_warnings());
    report::ChartDataMap chart_data;
    simulate_remaining_runs(run_spec_.no_report ? nullptr
                                                : make_chart_data_observer_factory(*experiment_, chart_data));
    return results_.finish(runs_, std::move(chart_data), backtester_.compute_result(), options_.thread_count);
  }

  report::Document run_shard() {
    listener_.on_warnings(experiment_->get_warnings());
    plan_max_replications(*experiment_, runs_);
    const size_t total_count = runs_.size();
    runs_ = shard_->select_runs(runs_);
    // The merge needs the inputs for the report. It needs every shard too, so one copy is enough.
    if (shard_->number == 1) batch::write_bundle(run_spec_, *experiment_, directory_);
    simulate_remaining_runs(nullptr);
    results_.write_summaries(runs_);

    batch::ShardManifest manifest{{}, *shard_, *fingerprint_, run_spec_.anonymize, format_summary_names(),
                                  {}};
    for (const char* name : {"summary.csv", "attempts.csv", "breakdown.csv", batch::kJournalFile})
      if (directory_.has_file(name))
        manifest.files.emplace_back(name, directory_.open_file(name).get_digest());
    manifest.write(directory_.open_file(batch::kShardFile));
    if (!options_.output.empty()) check_no_sibling_shard(directory_.get_path());
    return {
        fmt::format("Shard {} has {} of the {} runs. `headroom merge` joins the shards.", shard_->to_string(),
                    report::format_value(runs_.size()), report::format_value(total_count)),
        "",
        {}};
  }

  const SweepDriverOptions& options_;
  ProgressListener& listener_;
  std::optional<batch::Shard> shard_;
  const batch::RunSpec& run_spec_;
  std::unique_ptr<Experiment> experiment_;
  std::vector<Run> runs_;
  Backtester backtester_;
  std::optional<batch::SweepFingerprint> fingerprint_;
  ResultDirectory directory_;
  SweepResults results_;
  io::OutputFile scratch_journal_;
  std::optional<batch::Journal> journal_;
};

}  // namespace

report::Document execute_sweep(const batch::RunSpec& run_spec, const SweepDriverOptions& options,
                               ProgressListener& listener) {
  return SweepDriver(run_spec, options, listener).execute();
}

}  // namespace headroom::analysis
