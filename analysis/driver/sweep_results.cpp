#include "analysis/driver/sweep_results.h"

#include "analysis/driver/chart_data_collection.h"
#include "analysis/experiment/result_files.h"
#include "analysis/report/terminal/terminal_documents.h"

namespace headroom::analysis {

SweepResults::SweepResults(const batch::RunSpec& run_spec, Experiment& experiment, ResultDirectory& directory)
    : run_spec_(run_spec), experiment_(experiment), directory_(directory) {
  directory.open_file("summary.csv");
  if (run_spec.attempts) {
    io::OutputFile& file = directory.open_file("attempts.csv");
    tables_.push_back({"attempts.csv", format_attempts_header(experiment.get_file()), file,
                       make_attempt_writer(file, directory.get_scratch_directory())});
  }
  if (run_spec.breakdown) {
    io::OutputFile& file = directory.open_file("breakdown.csv");
    tables_.push_back(
        {"breakdown.csv", format_breakdown_header(experiment.get_file()), file, make_breakdown_writer(file)});
  }
}

void SweepResults::write_table_headers() const {
  for (const Table& table : tables_)
    if (table.file.get_byte_count() == 0) table.file.write(table.header);
}

void SweepResults::write_summaries(std::span<const Run> runs) const {
  io::OutputFile& summary = directory_.open_file("summary.csv");
  summary.write(format_summary_file_header(experiment_.get_file()));
  for (const Run& run : runs)
    summary.write(
        format_summary_row(format_key_cells(experiment_.get_point(run.point), run.replication), run.summary));
}

report::Document SweepResults::finish(std::span<const Run> runs, report::ChartDataMap chart_data,
                                      const std::optional<BacktestResult>& backtest, int thread_count) const {
  write_summaries(runs);
  if (runs.size() > experiment_.get_point_count())
    directory_.open_file("intervals.csv").write(format_intervals_csv(experiment_, runs));
  directory_.add_backtest(backtest);
  if (!run_spec_.no_report)
    directory_.add_report(build_report(runs, std::move(chart_data), backtest, thread_count));
  return report::make_terminal_document(
      experiment_,
      experiment_.compile_scenario(experiment_.get_point(experiment_.get_baseline_index()).overrides), runs,
      backtest);
}

report::Document SweepResults::build_report(std::span<const Run> runs, report::ChartDataMap chart_data,
                                            const std::optional<BacktestResult>& backtest,
                                            int thread_count) const {
  const Selection selection = select_points(experiment_, runs);
  std::vector<std::pair<size_t, io::Scenario>> unobserved;
  for (const size_t point : selection.charted)
    if (!chart_data.contains(point))
      unobserved.emplace_back(
          point, experiment_.get_file().resolve_scenario(experiment_.get_point(point).overrides));
  simulate_chart_data(experiment_, unobserved, thread_count, chart_data);
  const CompiledScenario baseline =
      experiment_.compile_scenario(experiment_.get_point(experiment_.get_baseline_index()).overrides);
  return report::make_sweep_report(experiment_, runs, selection,
                                   {run_spec_.get_arguments(),
                                    run_spec_.scenario,
                                    run_spec_.anonymize,
                                    {backtest},
                                    false,
                                    std::move(chart_data),
                                    estimate_peak_classes(experiment_, baseline.scenario)});
}

}  // namespace headroom::analysis
