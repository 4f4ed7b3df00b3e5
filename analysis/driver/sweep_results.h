#pragma once

#include "analysis/batch/run_spec.h"
#include "analysis/driver/result_directory.h"
#include "analysis/report/report.h"

namespace headroom::analysis {

// The result files of a sweep, which are the same whether its runs are simulated or read from shards.
class SweepResults {
 public:
  SweepResults(const batch::RunSpec& run_spec, Experiment& experiment, ResultDirectory& directory);

  // attempts.csv or breakdown.csv, if the run specification requests it.
  struct Table {
    std::string name, header;
    io::OutputFile& file;
    RunObserverFactory observer_factory;
  };
  const std::vector<Table>& get_tables() const { return tables_; }

  // Skips a table that was resumed.
  void write_table_headers() const;

  void write_summaries(std::span<const Run> runs) const;

  // Writes the remaining files of a complete sweep, and returns its terminal document. `chart_data` has the
  // points that were observed during the sweep.
  report::Document finish(std::span<const Run> runs, report::ChartDataMap chart_data,
                          const std::optional<BacktestResult>& backtest, int thread_count) const;

 private:
  report::Document build_report(std::span<const Run> runs, report::ChartDataMap chart_data,
                                const std::optional<BacktestResult>& backtest, int thread_count) const;

  const batch::RunSpec& run_spec_;
  Experiment& experiment_;
  ResultDirectory& directory_;
  std::vector<Table> tables_;
};

}  // namespace headroom::analysis
